// An example's assets together with the compiled player, and the workers that are made of them.

import { decodeAssets } from "../../web/wasm-player.js";
import { type EditorArgument, type EditorRequestName, type EditorValue, type Example, needsGrammars } from "../shared.ts";
import { loadData } from "./data.ts";
import { WorkerHandle } from "./worker-handle.ts";

interface Runtime {
  workerUrl: string;
  frameHtml: string;
  module: WebAssembly.Module;
  fonts: DecodedAssets["fonts"];
}

/** Compiles the player once for all workers of the page. */
async function loadRuntime(): Promise<Runtime> {
  const { unpacker, core, patches, fonts, workerScript, frameHtml } = await loadData("runtime");
  // A page on file:// may start a worker only from a blob.
  const workerUrl = URL.createObjectURL(new Blob([workerScript], { type: "text/javascript" }));
  const compiler = new WorkerHandle(workerUrl);
  const [module, assets] = await Promise.all([
    compiler.call("compile", unpacker, [core, ...patches.map((patch) => patch.code)]),
    decodeAssets({ files: [], fonts, clipTable: [] }),
  ]);
  compiler.terminate();
  return { workerUrl, frameHtml, module: module as WebAssembly.Module, fonts: assets.fonts };
}

async function loadGrammars(): Promise<DecodedAssets> {
  return decodeAssets({ files: (await loadData("grammars")).map(({ file }) => file), fonts: [], clipTable: [] });
}

/** Memoises a request, and forgets it if it fails, so that a lost connection is not final. */
function memoise<Value>(load: () => Promise<Value>): () => Promise<Value> {
  let request: Promise<Value> | undefined;
  return () =>
    (request ??= load().catch((error: unknown) => {
      request = undefined;
      throw error;
    }));
}

const getRuntime = memoise(loadRuntime);
const getGrammars = memoise(loadGrammars);

export interface Project {
  example: Example;
  runtime: Runtime;
  assets: DecodedAssets;
}

export async function loadProject(example: Example): Promise<Project> {
  const [runtime, assets] = await Promise.all([getRuntime(), decodeAssets(example)]);
  return { example, runtime, assets: { ...assets, fonts: [...runtime.fonts, ...assets.fonts] } };
}

/** A player for one project. It stays terminated once it is. */
export class ProjectWorker extends WorkerHandle {
  #example: Example;
  #hasGrammars = false;

  constructor({ example, runtime, assets }: Project) {
    super(runtime.workerUrl);
    this.#example = example;
    void this.call("start", runtime.module, assets);
  }

  /** Sends an editor request about `source`. Resolves to undefined if the worker is terminated first. */
  async edit<Name extends EditorRequestName>(
    source: string,
    name: Name,
    argument: EditorArgument<Name>,
  ): Promise<EditorValue<Name> | undefined> {
    const runsScene = name === "load" || name === "check" || name === "preparePage";
    if (runsScene && !this.#hasGrammars && (this.#example.needsGrammars || needsGrammars(source))) {
      for (const { path, bytes } of (await getGrammars()).files) void this.call("addFile", path, bytes);
      this.#hasGrammars = true;
    }
    return (await this.call("edit", { main: this.#example.main, source }, name, argument)) as EditorValue<Name> | undefined;
  }
}

/** `worker` if it is still running, or else a new one. */
export function ensureWorker(worker: ProjectWorker | undefined, project: Project): ProjectWorker {
  return worker && !worker.isTerminated ? worker : new ProjectWorker(project);
}
