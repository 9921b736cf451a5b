import { OPERATOR_PREFIX } from "@riffle/runtime/settings/sealed";
import { EXPIRING_AREAS, LASTING_AREAS } from "@riffle/runtime/store/keys";
import type { Settings } from "./settings-schema.ts";

type Rule = aws.types.input.s3.BucketLifecycleConfigurationRule;

export function createBucket({ keepData, kmsKey, retentionDays }: Settings): sst.aws.Bucket {
  // SST alone would keep the bare bucket, and delete its policy, versioning and expiry.
  const options = { retainOnDelete: keepData };
  const bucket = new sst.aws.Bucket(
    "Store",
    { versioning: true, cors: false, enforceHttps: true, transform: { bucket: { forceDestroy: !keepData } } },
    options,
  );
  const encryption = { sseAlgorithm: kmsKey ? "aws:kms" : "AES256", kmsMasterKeyId: kmsKey };
  new aws.s3.BucketServerSideEncryptionConfiguration(
    "StoreEncryption",
    // Without a bucket key, every read and write would be a billed call to KMS.
    {
      bucket: bucket.name,
      rules: [{ applyServerSideEncryptionByDefault: encryption, bucketKeyEnabled: true }],
    },
    options,
  );
  new aws.s3.BucketLifecycleConfiguration(
    "StoreLifecycle",
    { bucket: bucket.name, rules: lifecycleRules(retentionDays) },
    options,
  );
  return bucket;
}

/** Versioning covers the whole bucket, so an object that expires is only hidden until its version expires too. */
function lifecycleRules({ cache, artifacts, versions }: Settings["retentionDays"]): Rule[] {
  const rule = (prefix: string, expiration: Rule["expiration"], noncurrentDays: number): Rule => ({
    id: prefix.slice(0, -1),
    status: "Enabled",
    filter: { prefix },
    expiration,
    noncurrentVersionExpiration: { noncurrentDays },
  });
  const onlyMarkers = { expiredObjectDeleteMarker: true };
  return [
    ...EXPIRING_AREAS.map((area) => rule(`${area}/`, { days: area === "cache" ? cache : artifacts }, 1)),
    ...LASTING_AREAS.map((area) => rule(`${area}/`, onlyMarkers, area === "pending" ? 1 : versions)),
    rule(OPERATOR_PREFIX, onlyMarkers, 1),
  ];
}
