// Calls the handlers of one worker.

import { describeCrash } from "../../web/wasm-player.js";
import type { Handlers, Reply } from "./worker.ts";

export class WorkerHandle {
  isTerminated = false;
  #worker: Worker;
  /** The worker replies in the order of the calls. */
  #pending: PromiseWithResolvers<unknown>[] = [];

  constructor(url: string) {
    this.#worker = new Worker(url);
    this.#worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      if ("value" in data) this.#pending.shift()?.resolve(data.value);
      else if (data.isCrash) this.#handleCrash(data.error);
      else this.#pending.shift()?.reject(new Error(data.error));
    };
    this.#worker.onerror = this.#worker.onmessageerror = () => this.#handleCrash("Its worker has failed.");
  }

  get isBusy(): boolean {
    return this.#pending.length > 0;
  }

  /** Resolves to undefined if the worker is terminated first. */
  call<Name extends keyof Handlers>(
    name: Name,
    ...parameters: Parameters<Handlers[Name]>
  ): Promise<Awaited<ReturnType<Handlers[Name]>> | undefined> {
    if (this.isTerminated) return Promise.resolve(undefined);
    const call = Promise.withResolvers<unknown>();
    this.#pending.push(call);
    this.#worker.postMessage([name, ...parameters]);
    return call.promise as Promise<Awaited<ReturnType<Handlers[Name]>>>;
  }

  terminate(): void {
    this.isTerminated = true;
    this.#worker.terminate();
    for (const call of this.#pending.splice(0)) call.resolve(undefined);
  }

  #handleCrash(reason: string): void {
    this.#pending.shift()?.reject(new Error(`The player has stopped. ${describeCrash(reason)}`));
    this.terminate();
  }
}
