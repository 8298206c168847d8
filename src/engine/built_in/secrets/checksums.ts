// Some tokens end in a checksum. Each function that tests one takes what follows the prefix.

const BASE62 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const BECH32 = "qpzry9x8gf2tvdw0s3jn54khce6mua7l";
const BECH32_GENERATORS = [0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd, 0x2a1462b3];

function crc32(ascii: string): number {
  let crc = ~0;
  for (const character of ascii) {
    crc ^= character.charCodeAt(0);
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

/** GitHub and npm. */
export function hasBase62Crc(body: string): boolean {
  return [...body.slice(-6)].reduce((sum, digit) => sum * 62 + BASE62.indexOf(digit), 0) === crc32(body.slice(0, -6));
}

/** Cloudflare. */
export function hasHexCrc(body: string): boolean {
  return parseInt(body.slice(-8), 16) === crc32(body.slice(0, -8));
}

/** An age identity. */
export function hasBech32Checksum(body: string): boolean {
  const label = [..."age-secret-key-"].map((character) => character.charCodeAt(0));
  const data = [...body.toLowerCase()].map((character) => BECH32.indexOf(character));
  const step = (sum: number, value: number) =>
    BECH32_GENERATORS.reduce(
      (next, mask, bit) => sum >> (25 + bit) & 1 ? next ^ mask : next,
      (sum & 0x1ffffff) << 5 ^ value,
    );
  return [...label.map((code) => code >> 5), 0, ...label.map((code) => code & 31), ...data].reduce(step, 1) === 1;
}
