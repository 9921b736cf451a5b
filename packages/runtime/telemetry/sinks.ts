import { Logger } from "@aws-lambda-powertools/logger";
import { Metrics } from "@aws-lambda-powertools/metrics";
import type { LogSink } from "./log.ts";

/** One JSON line an entry on the standard streams, with measurements as entries. */
export function consoleSink(service: string): LogSink {
  const logger = new Logger({ serviceName: service });
  return {
    write: (level, message, fields) => logger[level](message, fields),
    measure: (values, fields) => logger.info("measured", { ...fields, ...values }),
  };
}

/** As `consoleSink`, with measurements in the embedded format from which CloudWatch makes metrics. */
export function cloudWatchSink(service: string, stage: string): LogSink {
  const metrics = new Metrics({ namespace: "Riffle", serviceName: service, defaultDimensions: { stage } });
  return {
    ...consoleSink(service),
    measure(values, { deliveryId }) {
      for (const [name, value] of Object.entries(values)) {
        metrics.addMetric(name, name.endsWith("Milliseconds") ? "Milliseconds" : "Count", value);
      }
      if (deliveryId) metrics.addMetadata("deliveryId", String(deliveryId));
      metrics.publishStoredMetrics();
    },
  };
}
