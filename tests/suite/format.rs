//! `canal fmt`.

use crate::support::{MAIN, TempProject};

#[test]
fn check_reports_and_changes_nothing() {
    let project = TempProject::with_scene("let a=1");
    let run = project.run_canal(&["fmt", "--check", MAIN]);
    assert_eq!((run.code, run.stdout.as_str()), (Some(1), "main.scene is not formatted\n"));
    assert_eq!(project.read(MAIN), "let a=1");
    project.run_canal(&["fmt", MAIN]).expect_success();
    assert_eq!(project.read(MAIN), "let a = 1\n");
    assert_eq!(project.run_canal(&["fmt", "--check", MAIN]).expect_success(), "");
}

#[test]
fn files_with_errors_are_left_alone_and_the_others_are_formatted() {
    let project = TempProject::with_scene("\u{feff}let a=1");
    project.write("broken.scene", "let a=(");
    project.write("latin.scene", b"let  a=\"\xe9\"");
    let run = project.run_canal(&["fmt", "broken.scene", "missing.scene", "latin.scene", MAIN]);
    assert!(run.stderr.contains("no file `missing.scene`") && run.stderr.contains("not UTF-8"));
    run.assert_failure(1, "broken.scene:1:7");
    assert_eq!(project.read("broken.scene"), "let a=(");
    assert_eq!(std::fs::read(project.path("latin.scene")).unwrap(), b"let  a=\"\xe9\"");
    assert_eq!(project.read(MAIN), "\u{feff}let a = 1\n");
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let project = TempProject::with_scene("let a=1");
    std::fs::set_permissions(project.path(MAIN), PermissionsExt::from_mode(0o640)).unwrap();
    symlink(MAIN, project.path("link.scene")).unwrap();
    project.run_canal(&["fmt", "link.scene"]).expect_success();
    assert!(project.path("link.scene").is_symlink());
    assert_eq!(project.read(MAIN), "let a = 1\n");
    assert_eq!(project.path(MAIN).metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(unix)]
#[test]
fn hard_links_and_the_owner_are_kept() {
    use std::os::unix::fs::{MetadataExt, chown};

    let project = TempProject::with_scene("let    a=1");
    std::fs::hard_link(project.path(MAIN), project.path("link.scene")).unwrap();
    // This succeeds only for root, the one user who could otherwise take over the file.
    let _ = chown(project.path(MAIN), Some(1234), Some(5678));
    let read_identity = || {
        let metadata = project.path(MAIN).metadata().unwrap();
        (metadata.uid(), metadata.gid(), metadata.nlink())
    };
    let expected = read_identity();
    project.run_canal(&["fmt", MAIN]).expect_success();
    assert_eq!((read_identity(), &*project.read("link.scene")), (expected, "let a = 1\n"));
    assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn a_failed_write_restores_the_file() {
    // Formatting grows the file past the size limit of 512 bytes.
    let text = format!("let a=[{}1]", "1,".repeat(240));
    let project = TempProject::with_scene(&text);
    let script = r#"trap "" XFSZ; ulimit -f 1; exec "$0" fmt main.scene"#;
    let mut shell = project.command("sh", &["-c", script, env!("CARGO_BIN_EXE_canal")]);
    crate::support::ProcessOutput::capture(&mut shell).assert_failure(1, "File too large");
    assert_eq!(project.read(MAIN), text);
}
