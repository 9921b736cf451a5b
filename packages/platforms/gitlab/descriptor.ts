import { splitBaseUrl } from "@riffle/network/base-url";
import type { ForgeDescriptor } from "../descriptor.ts";
import { DEFAULT_URL, GitLabSettings } from "./settings.ts";
import { webhook } from "./webhook.ts";

export const gitlab: ForgeDescriptor<GitLabSettings> = {
  title: "GitLab",
  words: { change: "merge request", numberSign: "!" },
  settings: GitLabSettings,
  credentials: { names: ["GITLAB_TOKEN", "GITLAB_READ_TOKEN"], needs: "GITLAB_TOKEN" },
  listsAllRepositories: () => false,
  webhook,
  address: { setting: "GITLAB_URL", webUrl: (url = DEFAULT_URL) => splitBaseUrl(url).base },
  changePath: {
    pattern: /^\/([\w./-]+?)(?:\/-)?\/merge_requests\/(\d{1,9})(?:\/|$)/,
    ending: "/-/merge_requests/<number>",
  },
  // Without `plain`, a Markdown file is shown rendered, with no line numbers.
  linesUrl: (changeUrl, { commit, path, line, endLine }) =>
    `${changeUrl.replace(/(\/-)?\/merge_requests\/\d+$/, "")}/-/blob/${commit}/${path}?plain=1#L${line}${endLine > line ? `-${endLine}` : ""}`,
  commentUrl: (changeUrl, id) => `${changeUrl}#note_${id}`,
  suggestionFence: (lines) => `suggestion:-${lines - 1}+0`,
  checkOnlyUnderGate: true,
  loadAdmin: async () => (await import("./admin/setup.ts")).admin,
};
