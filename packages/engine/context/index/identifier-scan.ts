const STARTS = 1;
const CONTINUES = 2;

/** UTF-8 lead bytes of Latin-1 signs, general punctuation, full-width forms, the byte order mark and emoji. */
const PUNCTUATION_LEADS = [0xc2, 0xe2, 0xef, 0xf0];

const ROLES = Uint8Array.from({ length: 256 }, (_, byte) => {
  if (byte < 0x80) return /[\w$]/.test(String.fromCharCode(byte)) ? STARTS | CONTINUES : 0;
  if (byte < 0xc0) return CONTINUES;
  return PUNCTUATION_LEADS.includes(byte) ? 0 : STARTS | CONTINUES;
});

let hashes = new Int32Array(1024);

/**
 * Each identifier as two independent 32-bit hashes in turn, valid until the next call. The index holds no names,
 * which makes it smaller and spares comparing strings.
 */
export function scanIdentifiers(bytes: Uint8Array): Int32Array {
  if (hashes.length <= bytes.length) hashes = new Int32Array(2 * bytes.length);
  return hashes.subarray(0, scanInto(hashes, bytes));
}

function scanInto(found: Int32Array, bytes: Uint8Array): number {
  const end = bytes.length;
  let count = 0;
  for (let at = 0; at < end; at++) {
    let byte = bytes[at] ?? 0;
    if (((ROLES[byte] ?? 0) & STARTS) === 0) continue;
    let place = 1;
    let check = 1;
    do {
      place = Math.imul(place ^ byte, 0x61c88647);
      check = Math.imul(((check << 13) | (check >>> 19)) ^ byte, 0x5bd1e995);
      if (++at === end) break;
      byte = bytes[at] ?? 0;
    } while (ROLES[byte] !== 0);
    // A product's high bits are its well-mixed ones, and tables use the low.
    found[count++] = place ^ (place >>> 15);
    found[count++] = check;
  }
  return count;
}
