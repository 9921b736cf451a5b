import { MINUTE } from "../clock.ts";

export interface Message {
  body: string;
  /** One message of a group is in flight at a time, oldest first. */
  group: string;
  /** A second message with this id within five minutes is accepted and dropped. */
  deduplicationId: string;
}

export interface Queue {
  /** Resolves once the message is durable. */
  send(message: Message): Promise<void>;
}

export interface Received {
  id: string;
  body: string;
  group: string;
  /** 1 on the first delivery. */
  attempt: number;
  sentAt: number;
  acknowledge(): Promise<void>;
  /** Offers the message again after the delay. Its group waits with it. */
  release(delayMs: number): Promise<void>;
}

export interface Receiver {
  receive(limit: number): Promise<Received[]>;
}

/** What an operator may do while another process consumes the queue. */
export interface QueueAdmin {
  /** `pending` counts messages that wait or are in flight. */
  depth(): Promise<{ pending: number; dead: number }>;
  /** Moves the dead letters back, each with fresh attempts, and returns how many. */
  redrive(): Promise<number>;
}

/** Deliveries of one message before it becomes a dead letter. */
export const MAX_ATTEMPTS = 5;

/** Lambda's longest run. The one-process server gives a job the same. */
export const JOB_TIME_LIMIT_MS = 15 * MINUTE;

export const VISIBILITY_MS = JOB_TIME_LIMIT_MS + MINUTE;
