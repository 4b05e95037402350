import type { ChildProcess } from "node:child_process";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

import { findSceneAt, resolveProgram, spawnPlayer } from "./play.mts";

let client: LanguageClient | undefined;
/** The running player process of each file. */
const players = new Map<string, ChildProcess>();

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const output = vscode.window.createOutputChannel("Canal");
  const serverLog = vscode.window.createOutputChannel("Canal Language Server", { log: true });
  context.subscriptions.push(
    output,
    serverLog,
    vscode.commands.registerCommand("canal.playScene", () => playActiveFile(output, true)),
    vscode.commands.registerCommand("canal.playFile", () => playActiveFile(output, false)),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("canal.folder")) await startServer(serverLog);
    }),
  );
  await startServer(serverLog);
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) await client.stop();
}

function getProgramDirectory(): string {
  return vscode.workspace.getConfiguration("canal").get("folder", "");
}

async function startServer(outputChannel: vscode.LogOutputChannel): Promise<void> {
  await deactivate();
  const server = { command: resolveProgram(getProgramDirectory(), "canal"), args: ["lsp"] };
  client = new LanguageClient("canal", "Canal", server, { documentSelector: [{ language: "canal" }], outputChannel });
  await client.start().catch(() => reportSpawnFailure("canal"));
}

async function playActiveFile(output: vscode.OutputChannel, fromCursor: boolean): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.languageId !== "canal") return;
  const { document, selection } = editor;
  if (document.isUntitled || (document.isDirty && !(await document.save()))) {
    void vscode.window.showErrorMessage("Save the file to play it.");
    return;
  }
  const file = document.uri.fsPath;
  const scene = fromCursor ? findSceneAt(document.getText(), document.offsetAt(selection.active)) : undefined;
  players.get(file)?.kill();
  const player = spawnPlayer(getProgramDirectory(), file, scene);
  players.set(file, player);
  player.stdout.resume();
  player.stderr.setEncoding("utf8").on("data", (text: string) => output.append(text));
  player.on("error", () => reportSpawnFailure("canal-play"));
  player.on("exit", (code) => {
    if (players.get(file) === player) players.delete(file);
    if (code && !player.killed) output.show(true);
  });
}

function reportSpawnFailure(name: string): void {
  const message = `Cannot start ${name}. Put it on the PATH, or give its directory in the setting canal.folder.`;
  void vscode.window.showErrorMessage(message, "Open the setting").then((chosen) => {
    if (chosen) void vscode.commands.executeCommand("workbench.action.openSettings", "canal.folder");
  });
}
