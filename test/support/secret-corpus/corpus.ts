// Ways to spell a secret, crossed with kinds of made-up value. In the list, `== name` starts a file, `§` is a quoted
// value, `¤` an unquoted one, and `⏎` a line break.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";

const LOWER = "abcdefghijklmnopqrstuvwxyz";
const LETTERS = LOWER + LOWER.toUpperCase();
const ALPHANUMERIC = `${LETTERS}0123456789`;
const HEX = "0123456789abcdef";
const WORDS = ["maple", "otter", "violet", "harbor", "tundra", "pepsin", "walnut", "falcon"];

function draw(seed: string, alphabet: string | string[], length: number): string {
  const bytes = createHash("shake256", { outputLength: length }).update(seed).digest();
  return [...bytes].map((byte) => alphabet[byte % alphabet.length]).join("");
}

const VALUES: Record<string, (seed: string, quoted: boolean) => string> = {
  generated: (seed) => draw(seed, ALPHANUMERIC, 12),
  hexadecimal: (seed) => draw(seed, HEX, 32),
  "lower case": (seed) => draw(seed, LOWER, 12),
  words: (seed) => draw(seed, WORDS, 2),
  "word and year": (seed) => `${draw(seed, WORDS, 1).replace(/./, (first) => first.toUpperCase())}2031!`,
  symbols: (seed, quoted) =>
    quoted
      ? `${draw(seed, "@#$!", 1)}k7${draw(seed, `${ALPHANUMERIC}!@#%^*()-_=+`, 12)}`
      : `${draw(seed, ALPHANUMERIC, 5)}${draw(seed, "!#%*_+", 1)}${draw(`${seed}.`, ALPHANUMERIC, 6)}`,
  accented: (seed) => `${draw(seed, LETTERS, 4)}ä${draw(`${seed}.`, ALPHANUMERIC, 6)}7`,
};

export interface Planted {
  path: string;
  spelling: string;
  kind: string;
  value: string;
  text: string;
}

export function withEveryValue(path: string, spelling: string, above = "", below = ""): Planted[] {
  return Object.entries(VALUES).map(([kind, make]) => {
    const value = make(spelling + kind, spelling.includes("§"));
    const line = spelling.replaceAll("⏎", "\n").replace(/[§¤]/, () => value);
    return { path, spelling, kind, value, text: `${above}${line}\n${below}` };
  });
}

export function spellings(): Planted[] {
  const files = readFileSync(new URL("spellings.txt", import.meta.url), "utf8")
    .split(/^== /m)
    .slice(1);
  return files.flatMap((file) => {
    const [path, ...lines] = file.trimEnd().split("\n");
    return lines.flatMap((spelling) => withEveryValue(path!, spelling));
  });
}

const VENDORS: Record<string, [prefix: string, alphabet: string, length: number]> = {
  Shopify: ["shpat_", HEX, 32],
  Databricks: ["dapi", HEX, 32],
  "Hugging Face": ["hf_", LETTERS, 34],
  GitHub: ["ghp_", ALPHANUMERIC, 36],
  GitLab: ["glpat-", ALPHANUMERIC, 20],
  npm: ["npm_", ALPHANUMERIC, 36],
  Groq: ["gsk_", ALPHANUMERIC, 52],
  Linear: ["lin_api_", ALPHANUMERIC, 40],
  Docker: ["dckr_pat_", ALPHANUMERIC, 27],
  Vercel: ["vcp_", ALPHANUMERIC, 24],
  Vault: ["hvs.", ALPHANUMERIC, 95],
  Stripe: ["sk_live_", ALPHANUMERIC, 24],
  DigitalOcean: ["dop_v1_", HEX, 64],
  RubyGems: ["rubygems_", HEX, 48],
  Pulumi: ["pul-", HEX, 40],
  Twilio: ["SK", HEX, 32],
  Mailgun: ["key-", HEX, 32],
  Supabase: ["sbp_", HEX, 40],
  Telegram: ["5839201746:AA", ALPHANUMERIC, 33],
};

/** Vendors' tokens as an argument, under no name. */
export function vendorTokens(each: number): Planted[] {
  return Object.entries(VENDORS).flatMap(([kind, [prefix, alphabet, length]]) =>
    Array.from({ length: each }, (_, index) => {
      const value = prefix + draw(kind + index, alphabet, length);
      return { path: "app.js", spelling: 'connect("§");', kind, value, text: `connect("${value}");\n` };
    }),
  );
}

/** Any six characters in a row count as a leak. */
export function leaks(value: string, masked: string): boolean {
  return [...value.slice(5)].some((_, at) => masked.includes(value.slice(at, at + 6)));
}
