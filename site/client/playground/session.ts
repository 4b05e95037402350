// Runs the editor's text with the files of one example.

import type { EditorView } from "@codemirror/view";

import { getElement } from "../../../web/dom.js";
import { Preview } from "../preview.ts";
import { type Project, type ProjectWorker, ensureWorker } from "../project.ts";
import { buildPage } from "./download.ts";
import type { Analyse } from "./editor.ts";
import { setStatus, showDiagnostics } from "./problems.ts";

/** In milliseconds. The picture follows an edit at once, but errors and the full check wait for a pause in typing. */
const DIAGNOSTICS_DELAY = 250;

export class Session {
  #view: EditorView;
  #project: Project;
  #preview: Preview;
  /** Separate workers, so that neither the picture nor completion waits for a check. */
  #analyser: ProjectWorker | undefined;
  #checker: ProjectWorker | undefined;
  /** Aborted by the next edit. */
  #version = new AbortController();
  #outcome = Promise.withResolvers<LoadOutcome>();

  constructor(view: EditorView, project: Project) {
    this.#view = view;
    this.#project = project;
    this.#preview = new Preview(getElement("preview", HTMLElement), project, false, {
      onLoad: (outcome) => this.#outcome.resolve(outcome),
      onError: (error) => this.#showError(error),
    });
  }

  analyse: Analyse = (source, name, argument) => {
    this.#analyser = ensureWorker(this.#analyser, this.#project);
    // A text that crashes the parser also crashes the preview, which reports it.
    return this.#analyser.edit(source, name, argument).catch(() => undefined);
  };

  /** Plays and checks the editor's current text. */
  runSource(): void {
    this.#version.abort();
    this.#version = new AbortController();
    this.#outcome = Promise.withResolvers();
    const source = this.#view.state.doc.toString();
    this.#preview.load(source);
    this.#diagnoseSource(source, this.#version.signal).catch((error: Error) => this.#showError(error));
  }

  /** Resolves to undefined if an edit comes first. */
  buildPage(): Promise<File | undefined> {
    return buildPage(this.#project, this.#view.state.doc.toString(), this.#version.signal);
  }

  destroy(): void {
    this.#version.abort();
    this.#preview.destroy();
    this.#analyser?.terminate();
    this.#checker?.terminate();
  }

  async #diagnoseSource(source: string, signal: AbortSignal): Promise<void> {
    await new Promise((resolve) => setTimeout(resolve, DIAGNOSTICS_DELAY));
    if (signal.aborted) return;
    setStatus("Running…", "busy");
    const { metadata, diagnostics } = await this.#outcome.promise;
    if (signal.aborted) return;
    if (!metadata) return showDiagnostics(this.#view, diagnostics);
    // The errors of an earlier text must not outlast a slow check.
    if (document.querySelector("#problems .error")) showDiagnostics(this.#view, diagnostics);
    setStatus("Checking…", "busy");
    const checker = (this.#checker = ensureWorker(this.#checker, this.#project));
    signal.onabort = () => checker.terminate();
    const found = await checker.edit(source, "check", null);
    signal.onabort = null;
    if (found && !signal.aborted) showDiagnostics(this.#view, found);
  }

  #showError({ message }: Error): void {
    this.#version.abort();
    this.#version = new AbortController();
    showDiagnostics(this.#view, [{ from: 0, to: 0, severity: "error", code: "", message, details: [], fix: null }]);
  }
}
