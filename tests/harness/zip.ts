import { inflateRawSync } from "node:zlib";

/** The files of a ZIP archive whose local headers give their sizes. */
export function unzip(archive: Buffer): Record<string, Buffer> {
  const files: Record<string, Buffer> = {};
  for (let at = 0; archive.readUInt32LE(at) === 0x04034b50; ) {
    const nameEnd = at + 30 + archive.readUInt16LE(at + 26);
    const start = nameEnd + archive.readUInt16LE(at + 28);
    const end = start + archive.readUInt32LE(at + 18);
    files[archive.toString("utf8", at + 30, nameEnd)] = inflateRawSync(archive.subarray(start, end));
    at = end;
  }
  return files;
}
