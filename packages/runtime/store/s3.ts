import {
  DeleteObjectCommand,
  DeleteObjectsCommand,
  GetObjectCommand,
  ListObjectVersionsCommand,
  NoSuchKey,
  PutObjectCommand,
  paginateListObjectsV2,
  S3Client,
} from "@aws-sdk/client-s3";
import { RetryableError } from "@riffle/engine/errors";
import { awsConnection } from "@riffle/network/aws";
import { awsCall, statusOf } from "../aws-call.ts";
import type { ListedObject, Store } from "./store.ts";

export function s3Store(bucket: string, client = new S3Client(awsConnection())): Store {
  const call = <T>(request: () => Promise<T>) => awsCall(`The bucket ${bucket}`, request);

  const read = (key: string, range?: string) =>
    call(async () => {
      try {
        const { Body, ETag } = await client.send(
          new GetObjectCommand({ Bucket: bucket, Key: key, Range: range }),
        );
        return { bytes: (await Body?.transformToByteArray()) ?? new Uint8Array(), etag: ETag ?? "" };
      } catch (error) {
        if (error instanceof NoSuchKey) return undefined;
        if (statusOf(error) === 416) return { bytes: new Uint8Array(), etag: "" };
        throw error;
      }
    });

  return {
    get: (key) => read(key),
    async getRange(key, { offset, length }) {
      // An empty range cannot be written down: S3 would ignore it and send the whole object.
      const object = await read(key, `bytes=${offset}-${offset + Math.max(length, 1) - 1}`);
      return object?.bytes.subarray(0, length);
    },
    async put(key, bytes) {
      await call(() => client.send(new PutObjectCommand({ Bucket: bucket, Key: key, Body: bytes })));
    },
    putIf: (key, bytes, etag) =>
      call(async () => {
        const condition = etag === undefined ? { IfNoneMatch: "*" } : { IfMatch: etag };
        try {
          await client.send(new PutObjectCommand({ Bucket: bucket, Key: key, Body: bytes, ...condition }));
          return true;
        } catch (error) {
          // 409: another write is in progress. NoSuchKey: the object was deleted since it was read.
          const gone = error instanceof Error && error.name === "NoSuchKey";
          if (gone || statusOf(error) === 409 || statusOf(error) === 412) return false;
          throw error;
        }
      }),
    list: (prefix) =>
      call(async () => {
        const objects: ListedObject[] = [];
        for await (const page of paginateListObjectsV2({ client }, { Bucket: bucket, Prefix: prefix })) {
          for (const { Key, LastModified } of page.Contents ?? []) {
            if (Key) objects.push({ key: Key, modifiedAt: LastModified?.getTime() ?? 0 });
          }
        }
        return objects;
      }),
    async delete(key) {
      await call(() => client.send(new DeleteObjectCommand({ Bucket: bucket, Key: key })));
    },
    erase: (prefix) => call(() => eraseVersions(client, bucket, prefix)),
  };
}

async function eraseVersions(client: S3Client, bucket: string, prefix: string): Promise<number> {
  const keys = new Set<string | undefined>();
  for (;;) {
    const page = await client.send(new ListObjectVersionsCommand({ Bucket: bucket, Prefix: prefix }));
    const versions = [...(page.Versions ?? []), ...(page.DeleteMarkers ?? [])];
    if (versions.length === 0) return keys.size;
    const Objects = versions.map(({ Key, VersionId }) => ({ Key, VersionId }));
    const { Errors } = await client.send(new DeleteObjectsCommand({ Bucket: bucket, Delete: { Objects } }));
    if (Errors?.[0]) throw new RetryableError(`${Errors[0].Key} was not deleted: ${Errors[0].Message}`);
    for (const { Key } of page.Versions ?? []) keys.add(Key);
  }
}
