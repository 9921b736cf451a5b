const STARTS = 1;
const CONTINUES = 2;

/** UTF-8 lead bytes of Latin-1 signs, general punctuation, full-width forms, the byte order mark and emoji. */
const PUNCTUATION_LEADS = [0xc2, 0xe2, 0xef, 0xf0];

const ROLES = Uint8Array.from({ length: 256 }, (_, byte) => {
  if (byte < 0x80) return /[\w$]/.test(String.fromCharCode(byte)) ? STARTS | CONTINUES : 0;
  if (byte < 0xc0) return CONTINUES;
  return PUNCTUATION_LEADS.includes(byte) ? 0 : STARTS | CONTINUES;
});

/**
 * Reports each identifier as two independent 32-bit hashes. The index holds no names: it is a third of the
 * size, and building it compares no strings.
 */
export function scanIdentifiers(bytes: Uint8Array, found: (place: number, check: number) => void): void {
  const end = bytes.length;
  for (let at = 0; at < end; at++) {
    let byte = bytes[at] ?? 0;
    if (((ROLES[byte] ?? 0) & STARTS) === 0) continue;
    let place = 0x811c9dc5 | 0;
    let check = 0x2545f491;
    do {
      place = Math.imul(place ^ byte, 0x01000193);
      check = Math.imul(((check << 13) | (check >>> 19)) ^ byte, 0x5bd1e995);
      if (++at === end) break;
      byte = bytes[at] ?? 0;
    } while (ROLES[byte] !== 0);
    found(place ^ (place >>> 15), check);
  }
}
