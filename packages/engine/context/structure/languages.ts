import { posix } from "node:path";
import type { Language } from "./language.ts";
import { c, cpp } from "./languages/c.ts";
import { component } from "./languages/component.ts";
import { csharp } from "./languages/csharp.ts";
import { go } from "./languages/go.ts";
import { java } from "./languages/java.ts";
import { javascript, tsx, typescript } from "./languages/javascript.ts";
import { php } from "./languages/php.ts";
import { python } from "./languages/python.ts";
import { ruby } from "./languages/ruby.ts";
import { rust } from "./languages/rust.ts";

export const languages = [
  typescript,
  tsx,
  javascript,
  component,
  python,
  go,
  java,
  rust,
  csharp,
  c,
  cpp,
  php,
  ruby,
];

const byExtension = new Map(
  languages.flatMap((language) => language.extensions.map((extension) => [`.${extension}`, language])),
);

export function languageOf(path: string): Language | undefined {
  return byExtension.get(posix.extname(path));
}
