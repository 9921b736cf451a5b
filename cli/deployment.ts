import { PermanentError } from "@riffle/engine/errors";
import { diskQueueAdmin, queueFolder } from "@riffle/runtime/queue/disk";
import type { QueueAdmin } from "@riffle/runtime/queue/queue";
import { localEnvironment } from "@riffle/runtime/settings/local-file";
import { localFolders } from "@riffle/runtime/settings/local-folders";
import { type Environment, parseSettings } from "@riffle/runtime/settings/parse";
import { Resources } from "@riffle/runtime/settings/resources";
import { diskStore } from "@riffle/runtime/store/disk";
import type { Store } from "@riffle/runtime/store/store";
import { Option } from "commander";

/** What an operator's command acts on: a stage in AWS, or the local data of `riffle serve`. */
export interface Deployment {
  stage: string | undefined;
  /** For messages: the stage, or the data folder. */
  name: string;
  /** Its settings and secrets, by their public names. */
  environment: Environment;
  /** Where the forges reach it. Locally that is `RIFFLE_URL`, if it is set. */
  url: string | undefined;
  store: Store;
  queues: { review: QueueAdmin; publish: QueueAdmin };
}

export function stageOption(): Option {
  return new Option("--stage <name>", "the AWS deployment; without it, the local data of riffle serve");
}

export function openDeployment(
  stage: string | undefined,
  shell: Environment = process.env,
): Promise<Deployment> {
  return stage === undefined ? openLocal(shell) : openStage(stage);
}

async function openLocal(shell: Environment): Promise<Deployment> {
  const environment = await localEnvironment(shell);
  const folders = localFolders(shell);
  return {
    stage: undefined,
    name: `the local data in ${folders.data}`,
    environment,
    url: environment.RIFFLE_URL,
    store: diskStore(folders),
    queues: {
      review: diskQueueAdmin(queueFolder(folders.data, "review")),
      publish: diskQueueAdmin(queueFolder(folders.data, "publish")),
    },
  };
}

/** The shell's own settings play no part, so that its tokens cannot pass for the deployment's. */
async function openStage(stage: string): Promise<Deployment> {
  if (!/^[\w-]+$/.test(stage)) throw new PermanentError("--stage takes letters, digits, - and _.");
  const [{ readStageSettings }, { s3Store }, { sqsAdmin }] = await Promise.all([
    import("./stage-settings.ts"),
    import("@riffle/runtime/store/s3"),
    import("@riffle/runtime/queue/sqs-admin"),
  ]);
  const environment = await readStageSettings(stage);
  const resources = parseSettings(Resources, environment);
  return {
    stage,
    name: `stage ${stage}`,
    environment,
    url: resources.RIFFLE_URL,
    store: s3Store(resources.RIFFLE_BUCKET),
    queues: {
      review: sqsAdmin(resources.RIFFLE_REVIEW_QUEUE_URL, resources.RIFFLE_REVIEW_DEAD_LETTER_URL),
      publish: sqsAdmin(resources.RIFFLE_PUBLISH_QUEUE_URL, resources.RIFFLE_PUBLISH_DEAD_LETTER_URL),
    },
  };
}
