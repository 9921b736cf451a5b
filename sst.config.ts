/// <reference path="./.sst/platform/config.d.ts" />

// The operator's settings are in infra/settings.ts. SST allows no import at the top of this file.
export default $config({
  async app({ stage }) {
    const { readSettings } = await import("./infra/read-settings.ts");
    const { region, keepData, tags } = readSettings(stage);
    return {
      name: "riffle",
      home: "aws",
      removal: keepData ? "retain" : "remove",
      providers: { aws: { region, defaultTags: { tags } } },
    };
  },
  async run() {
    const { createDeployment } = await import("./infra/deployment.ts");
    return createDeployment();
  },
});
