// Witnesses on loopback: the product's own, and mocks.

import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { ml_dsa44 } from "@noble/post-quantum/ml-dsa.js";
import type { Json, Server, Site } from "./lineage.ts";
import { listen } from "./net.ts";
import { bigEndian, keyId, line, textOf, verifierKey } from "./notes.ts";
import { until } from "./wait.ts";

/** Starts `lineage witness`, and gives its line for a policy, in which it is called `name`. */
export async function startWitness(site: Site, name: string, ...logs: string[]): Promise<{ server: Server; key: string; line: string }> {
  const own = ["witness", "--data", `witness-${name}`, "--name", `${name}.example`];
  const server = await site.start(...own, ...logs.flatMap((log) => ["--log", log]));
  const key = site.ok(...own, "--print-key");
  return { server, key, line: `witness ${name} ${key} ${server.url}` };
}

/** `answer` is given the checkpoint's text. If it gives nothing, the request hangs. */
export function mockWitness(answer: (checkpoint: string) => [number, string] | undefined): Promise<string> {
  const server = createServer(async (request, response) => {
    request.socket.unref();
    const body = await text(request);
    const reply = answer(textOf(body.slice(body.indexOf("\n\n") + 2)));
    if (reply) response.writeHead(reply[0], { Connection: "close" }).end(reply[1]);
  });
  return listen(server);
}

/** An ML-DSA-44 key, whose cosignatures are all of 14 November 2023. With `signedSize`, one is false. */
export function quantumSigner(name: string): { key: string; cosign: (checkpoint: string, signedSize?: number) => string } {
  const { publicKey, secretKey } = ml_dsa44.keygen();
  const sized = (words: string) => Buffer.concat([Buffer.of(words.length), Buffer.from(words)]);
  const cosign = (checkpoint: string, signedSize?: number) => {
    const [origin, size, root] = checkpoint.split("\n");
    const time = bigEndian(1_700_000_000);
    const tree = [sized(origin), bigEndian(0), bigEndian(signedSize ?? Number(size)), Buffer.from(root, "base64")];
    const message = Buffer.concat([Buffer.from("subtree/v1\n\0"), sized(name), time, ...tree]);
    return line(name, keyId(name, 6, publicKey), time, ml_dsa44.sign(message, secretKey));
  };
  return { key: verifierKey(name, 6, publicKey), cosign };
}

/** Waits until a quorum has cosigned all that the log holds, and gives that note. */
export function witnessed(server: Server, prefix = "/tlog"): Promise<string> {
  return until(async () => {
    const [cosigned, newest] = [await server.get(`${prefix}/cosigned`), await server.get(`${prefix}/checkpoint`)];
    return textOf(cosigned.text) === textOf(newest.text) ? cosigned.text : "";
  });
}

export function claimOf(section: Json, name: string): Json {
  return section.claims.find(({ claim }: Json) => claim === name);
}
