import type { ForgeDescriptor } from "../descriptor.ts";
import { GitHubSettings, webUrl } from "./settings.ts";
import { webhook } from "./webhook.ts";

export const github: ForgeDescriptor<GitHubSettings> = {
  title: "GitHub",
  words: { change: "pull request", numberSign: "#" },
  settings: GitHubSettings,
  credentials: {
    names: ["GITHUB_APP_ID", "GITHUB_PRIVATE_KEY", "GITHUB_TOKEN"],
    needs: "GITHUB_APP_ID and GITHUB_PRIVATE_KEY, or GITHUB_TOKEN",
  },
  listsAllRepositories: ({ appId }) => Boolean(appId),
  webhook,
  address: { setting: "GITHUB_API_URL", webUrl },
  changePath: { pattern: /^\/([\w.-]+\/[\w.-]+)\/pull\/(\d{1,9})(?:\/|$)/, ending: "/pull/<number>" },
  // Without `plain`, a Markdown file is shown rendered, with no line numbers.
  linesUrl: (changeUrl, { commit, path, line, endLine }) =>
    `${changeUrl.replace(/\/pull\/\d+$/, "")}/blob/${commit}/${path}?plain=1#L${line}${endLine > line ? `-L${endLine}` : ""}`,
  commentUrl: (changeUrl, id) => `${changeUrl}#discussion_r${id}`,
  suggestionFence: () => "suggestion",
  checkOnlyUnderGate: false,
  loadAdmin: async () => (await import("./admin/setup.ts")).admin,
};
