import { createForges } from "@riffle/platforms/forges";
import { createWorker } from "@riffle/runtime/jobs/handler";
import { ReviewMessage } from "@riffle/runtime/jobs/review-job";
import { awsServices, lambdaContext } from "@riffle/runtime/lambda/context";
import { sqsHandler } from "@riffle/runtime/lambda/sqs-handler";
import { forgeSettings } from "@riffle/runtime/settings/forges";
import { fromSettings } from "./dependencies.ts";
import { createReviewHandler } from "./handler.ts";

const { environment, log } = lambdaContext("review");
const { reviewQueueUrl, ...services } = awsServices(environment);
const forges = createForges({ ...forgeSettings(environment), clock: services.clock });
const review = createReviewHandler({ ...services, ...fromSettings(environment), forges });

export const handler = sqsHandler(createWorker(ReviewMessage, review, log), reviewQueueUrl);
