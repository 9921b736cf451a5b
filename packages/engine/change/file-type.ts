export type FileType = "lock" | "generated" | "binary" | "test" | "docs" | "config" | "source";

const LOCK_FILE =
  /(^|\/)((package-lock|npm-shrinkwrap|packages\.lock|project\.lock)\.json|pnpm-lock\.yaml|conda-lock\.yml|go\.(work\.)?sum|(Package|Cartfile)\.resolved|\.terraform\.lock\.hcl|pylock(\.\w+)?\.toml|bun\.lockb|[\w.-]*gradle\.lockfile|(yarn|bun|deno|Cargo|Gemfile|gems|composer|symfony|poetry|uv|pdm|pixi|Pipfile|Podfile|pubspec|mix|rebar|flake|Chart|Gopkg|glide|paket|conan|renv|shard|buf|devbox|devenv|mise|Berksfile|Brewfile|requirements[\w-]*|stack\.yaml|MODULE\.bazel|\w+\.gemfile)\.lock)$/;

/** A guess from the name, good for ranking and for the index. The first match wins. */
const TYPES: [FileType, RegExp][] = [
  ["lock", LOCK_FILE],
  [
    "binary",
    /\.(png|jpe?g|gif|bmp|ico|icns|webp|avif|tiff?|psd|pdf|zip|gz|tgz|bz2|xz|zst|7z|rar|tar|jar|war|whl|class|pyc|exe|dll|so|dylib|o|a|wasm|woff2?|ttf|otf|eot|mp[34]|mov|avi|webm|wav|ogg|flac|sqlite|parquet|onnx|gguf|safetensors|docx|xlsx|pptx)$/i,
  ],
  [
    "generated",
    /^vendor\/|\/vendor\/([\w-]+\.\w+|bundle|composer)\/|(^|\/)(node_modules|dist|__generated__|__snapshots__|\.next|\.yarn)\/|\.(min\.(js|css)|(js|css|ts)\.map|snap|pb\.(go|cc|h)|g\.cs|[dD]esigner\.cs|generated\.\w+)$|_pb2(_grpc)?\.pyi?$/,
  ],
  [
    "test",
    /(^|\/)([tT]ests?|__tests__|spec|e2e|testdata|[\w.]+\.(Unit|Integration)?Tests|integration-tests)\/|[._-](test|spec)\.\w+$|(^|\/)(test_[^/]+|conftest)\.py$|[a-z0-9]Tests?\.(java|kt|cs|php|swift)$|\.Tests\.ps1$/,
  ],
  ["config", /(^|\/)(requirements[^/]*|constraints|CMakeLists)\.txt$/],
  ["docs", /\.(md|mdx|markdown|rst|adoc|txt)$|(^|\/)(LICENSE|NOTICE|AUTHORS|CHANGELOG|README)$/i],
  [
    "config",
    /\.(jsonc?|ya?ml|toml|ini|cfg|conf|properties|xml|csproj|props|gradle|tf|tfvars|hcl|mod)$|(^|\/)(\.[^/.]+|Dockerfile[^/]*|Makefile|Gemfile)$/,
  ],
];

export function fileType(path: string): FileType {
  return TYPES.find(([, pattern]) => pattern.test(path))?.[0] ?? "source";
}

/** What tools write. Prose that merely speaks of something generated does not count. */
const MARKERS = [
  /^@generated\b|\s@generated$/,
  /^<auto-?generated/,
  /^(?=.*DO NOT (EDIT|MODIFY))\W*((Code |[Aa]uto-?|Automatically |Machine[- ])?[Gg]enerated|[A-Z -]*GENERATED|DO NOT \w+\W+(([Tt]his|THIS) (file|FILE)|.*[Gg]enerated (by|from|file|code)))/,
  /^\W*(warning\W+|note\W+)?this (file|source file) (is|was|has been) ((auto-?|automatically |machine[- ])generated|generated(?=.*\bdo not (edit|modify)))/i,
];

/** Whether a comment at the top bears a standard marker that a tool wrote the file. */
export function isGenerated(text: string): boolean {
  const head = text.slice(0, 2000);
  if (!/generated/i.test(head)) return false;
  const comments = head.matchAll(/^[ \t]*(?:\/\/+|#+|\/?\*+|<!--|--|;+)[ \t]*(.*?)[ \t\r*/>-]*$/gm);
  return [...comments].some(([, comment = ""]) => MARKERS.some((marker) => marker.test(comment)));
}
