import start from "./verifier/verifier.js";

export function loadVerifier(): Promise<unknown> {
  return start();
}
