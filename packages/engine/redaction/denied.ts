const KEY_STORE = /(?:^|\/)\.env[^/]*$|\.(?:pem|key|p12)$/i;
const NAMED_FOR_SECRETS = /(?:^|\/)(?:secrets|credentials)\.[^/]*$/i;

/** Code is listed, and not data, so that a format nobody thought of (`credentials.yml.enc`) stays denied. */
const CODE =
  /\.(?:[cm]?[jt]s|[jt]sx|vue|svelte|astro|coffee|py[iwx]?|go|java|kts?|scala|groovy|clj[cs]?|rs|cs|fs[ix]?|vb|[ch](?:pp|xx|\+\+)?|cc|hh|cu|ino|mm?|swift|dart|php|rb|rake|cr|p[lm]|lua|r|jl|exs?|[eh]rl|gleam|hs|elm|mli?|nim|zig|d|v|sol|pas|tcl|cls|gd|(?:ba|z|k|fi)?sh|psm?1|bat|cmd|sql|proto|graphql|tf|bicep|rego|s?css|less|(?:cs|x|p)?html?(?:\.\w+)?|razor|jsp|heex|haml|slim|twig)$/i;

/** Files that exist to hold secrets. `auth/credentials.py` handles them, and is code like any other. */
export function holdsOnlySecrets(path: string): boolean {
  return KEY_STORE.test(path) || (NAMED_FOR_SECRETS.test(path) && !CODE.test(path));
}
