export const CONFIG_TEMPLATE = `# Riffle's settings for this repository. All are optional: \`riffle config\` shows every key and its value.
# A key that you set here replaces your organisation's value for it, so set only what should differ.

# review:
#   language: en      # of comments
#   severity: normal  # how much is reported: strict, normal or relaxed
#   when: every-push  # or first-push, or on-request

# exclude:
#   files: ["testdata/**"]         # lock files and generated code are left out already
#   prLabelsToIgnore: [no-review]  # a change with one of these labels is skipped

# gate:
#   failOn: critical  # fail the check at this severity or above; without it, findings never fail the check
`;

export const RULES_TEMPLATE = `<!--
Write here what your best reviewer knows. Every review is given this file, less comments such as this one.
A rule can forbid something, permit it, or make a point of style worth reporting. For example:

- Money is held in whole cents. Report arithmetic on prices in floating point.
- Every query on a tenant's table filters by tenant_id.
- Scripts in tools/ may exit on the first error: do not ask for error handling there.
-->
`;

export function skillTemplate(id: string, category: string): Record<string, string> {
  return {
    "SKILL.md": `---
id: "${id}"
name: "${id}"
description: Finds errors that are caught and then dropped.
category: ${category}
applyTo: ["**/*.js", "**/*.ts"]
# The skill is used only when a changed line matches this. Without it, applyTo alone decides.
trigger: '\\bcatch\\b'
severity: major
---

Report a catch block that neither handles the error nor passes it on, and name what the caller then gets wrong.
Say nothing where a comment explains why the error does not matter.
`,
    ...fixture(
      "should-detect",
      "",
      "bug\ndefects:\n  - path: save.js\n    severity: high\n    text: A failed write is dropped, so the caller takes it as saved.",
    ),
    ...fixture(
      "should-not-detect",
      '\n    throw new Error("Could not save", { cause });\n  ',
      "clean\ndefects: []",
    ),
  };
}

function fixture(name: string, handler: string, kind: string): Record<string, string> {
  const save = (body: string) => `export async function save(store, item) {\n${body}\n}\n`;
  return {
    [`fixtures/${name}/case.yaml`]: `title: Catch errors when saving\nkind: ${kind}\n`,
    [`fixtures/${name}/before/save.js`]: save("  await store.write(item);"),
    [`fixtures/${name}/after/save.js`]: save(
      `  try {\n    await store.write(item);\n  } catch (cause) {${handler}}`,
    ),
  };
}
