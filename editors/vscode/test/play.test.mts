import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";

import { findSceneAt, spawnPlayer } from "../src/play.mts";

test("the scene under the cursor is found, and none in comments or texts", () => {
  const file = 'let a = 1\nact x { scene größe {\n// scene no\n/*\nscene no */ t: "; scene no"\n} }\nscene last {}';
  assert.equal(findSceneAt(file, 3), undefined);
  assert.equal(findSceneAt(file, file.indexOf("act")), "größe");
  assert.equal(findSceneAt(file, file.indexOf("} }")), "größe");
  assert.equal(findSceneAt(file, file.length), "last");
});

test("the player receives a file name with shell metacharacters as one argument", async (context) => {
  const directory = mkdtempSync(join(tmpdir(), "canal "));
  context.after(() => rmSync(directory, { recursive: true }));
  writeFileSync(join(directory, "canal-play"), '#!/bin/sh\nprintf "%s\\n" "$@"\n', { mode: 0o755 });
  const name = "-my $HOME; talk.scene";
  assert.equal(await text(spawnPlayer(directory, name, "intro").stdout), `${resolve(name)}\n--scene\nintro\n`);
});
