// Spawns the player. This module does not depend on VS Code.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { join, resolve } from "node:path";

const COMMENT_OR_TEXT = /\/\/.*|\/\*[^]*?\*\/|"(?:\\.|[^"\\\n])*"|`[^`]*`/g;
const SCENE_HEAD = /(?<=(?:^|[{;,])[ \t]*)scene[ \t]+([\p{XID_Start}_]\p{XID_Continue}*)/gmu;

/** The last scene that starts before the end of the cursor's line. */
export function findSceneAt(text: string, cursor: number): string | undefined {
  const code = text.replace(COMMENT_OR_TEXT, (skipped) => " ".repeat(skipped.length));
  const lineEnd = (text + "\n").indexOf("\n", cursor);
  return [...code.slice(0, lineEnd).matchAll(SCENE_HEAD)].at(-1)?.[1];
}

/** The path of `name` in `directory`, or `name` itself for a PATH lookup if that is empty. */
export function resolveProgram(directory: string, name: string): string {
  return directory ? join(directory, name) : name;
}

/** Uses no shell and an absolute path, so that `file` is never parsed as an option or a command. */
export function spawnPlayer(directory: string, file: string, scene?: string): ChildProcessWithoutNullStreams {
  const options = scene === undefined ? [] : ["--scene", scene];
  return spawn(resolveProgram(directory, "canal-play"), [resolve(file), ...options]);
}
