use crate::base::budget::CancelToken;
use crate::base::files::MemoryFiles;
use crate::compiler::{compile, parse_sources};
use crate::scene_graph::elements::LIBRARY;

/// The PO file that `canal translate --lang fr` writes for `source`, given the `existing` one.
fn update(source: &str, existing: Option<&str>) -> String {
    let files = create_files(source, existing);
    let mut parsed = parse_sources(&files, "talk.scene");
    let messages = parsed.extract_messages(&LIBRARY).unwrap();
    let file = parsed.read_catalog_source(&files, "talk.fr.po").unwrap();
    super::update_catalog(&messages, "fr", &parsed.sources, file).unwrap().text
}

fn create_files(source: &str, catalog: Option<&str>) -> MemoryFiles {
    let files = MemoryFiles::default().with("talk.scene", source);
    catalog.into_iter().fold(files, |files, text| files.with("talk.fr.po", text))
}

/// Each diagnostic of a caption `text` with a French `catalog`, as `FILE:LINE MESSAGE`.
fn list_diagnostics(text: &str, catalog: &str) -> Vec<String> {
    let source = format!("languages en, fr\nscene s {{ let a = 1; script {{ say {text} }} }}");
    let files = create_files(&source, Some(catalog));
    let compilation = compile(
        &std::sync::Arc::new(files).into(),
        "talk.scene",
        &LIBRARY,
        &CancelToken::default(),
    );
    Vec::from_iter(compilation.diagnostics.iter().map(|diagnostic| {
        let span = diagnostic.span.unwrap();
        let source = compilation.sources.get(span.file);
        format!("{}:{} {}", source.path, source.line_and_column(span.start).0, diagnostic.message)
    }))
}

fn list_ids(catalog: &str) -> Vec<String> {
    let items = ferrocat_po::parse_po(catalog).unwrap().items.into_iter();
    items.filter(|item| !item.obsolete).map(|item| item.msgid).collect()
}

#[test]
fn the_catalog_holds_what_the_viewer_reads_and_nothing_else() {
    let source = r#"languages en, de
        stage { title: "Locks" }
        let heading = { de "Schleuse" en "Lock" }
        let symbol = { all "x" }
        machine m { var on: bool = false; event go { label: "Go"; require not on else "Too late."; on = true } }
        scene s {
          title: "Part one"
          let n = 2
          text { content: if n > 1 then "Many: {n:.1}" else "One", font: "Inter" }
          math { content: `x^2` }
          code { content: "print(1)", language: "python" }
          plot { x_label: "Time" }
          graph { nodes: [{ id: "a", label: "Start" }] }
          script { say "Say \"`\pi`\""; say "One" }
        }"#;
    let catalog = update(source, None);
    let expected = [
        "Locks",
        "Lock",
        "Go",
        "Too late.",
        "Part one",
        "Many: {n:.1}",
        "One",
        "Time",
        "Start",
        r#"Say \"`\pi`\""#,
    ];
    assert_eq!(list_ids(&catalog), expected);
    assert!(catalog.contains("#: talk.scene:9\n#: talk.scene:14\nmsgid \"One\""), "{catalog}");
}

#[test]
fn an_update_keeps_translations_and_comments_and_marks_edits_fuzzy() {
    let existing = "msgid \"\"\nmsgstr \"X-Editor: mine\\n\"\n\n\
        # Checked.\nmsgid \"The gate opens.\"\nmsgstr \"La porte s'ouvre.\"\n\n\
        # Formal.\nmsgid \"The boat sails in.\"\nmsgstr \"Le bateau entre.\"\n\n\
        msgid \"Goodbye\"\nmsgstr \"Adieu\"\n";
    let source = |last| {
        format!(
            r#"scene s {{ script {{ say "The boat sails in slowly."; say "The gate opens."; {last} }} }}"#
        )
    };
    let updated = update(&source(""), Some(existing));
    for expected in [
        "X-Editor: mine",
        "# Checked.\n#: talk.scene:1\nmsgid \"The gate opens.\"\nmsgstr \"La porte s'ouvre.\"",
        "# Formal.\n#. The text was: The boat sails in.\n#: talk.scene:1\n#, fuzzy\n\
         msgid \"The boat sails in slowly.\"\nmsgstr \"Le bateau entre.\"",
        "#~ msgid \"Goodbye\"\n#~ msgstr \"Adieu\"",
    ] {
        assert!(updated.contains(expected), "no {expected:?} in:\n{updated}");
    }
    assert_eq!(update(&source(""), Some(&updated)), updated);
    let restored = update(&source("say \"Goodbye\""), Some(&updated));
    assert!(restored.contains("\nmsgid \"Goodbye\"\nmsgstr \"Adieu\"") && !restored.contains("#~"));
}

#[test]
fn errors_are_at_the_line_of_the_po_file() {
    for (entry, expected) in [
        (r#"msgstr "Il y a {b}""#, "3 the original text has no `{b}`"),
        (r#"msgstr "Il y a {a} {len(0..9)}""#, "3 the original text has no `{len(0..9)}`"),
        (r#"msgstr "\\mark{x}{a}""#, r"3 the original text has no `\mark{x}`"),
        (r#"msgstr "Il y en a""#, "3 this translation leaves out `{a}`"),
        (r#"msgstr "{a} `\sqrt 2`""#, "3 a PO file needs two backslashes before `s`"),
        (r#"msgstr "{a} `\times 2`""#, "3 a PO file needs two backslashes before `t`"),
        (r#"msgstr "Il y a {a}"#, "3 this text has no closing quote"),
        (r#"msgstr "un "{a}"""#, "3 this quote ends the text before its line ends"),
        ("msgstr “{a}”", "3 this line is not part of a PO entry"),
        ("msgstr \"{a}\"\nmsgstr \"{a}\"", "4 this `msgstr` has no `msgid` of its own"),
        ("msgstr \"{a}\"\nmsgid \"Count: {a}\"\nmsgstr \"{a}\"", "5 this text has two entries"),
        ("", "2 this `msgid` has no `msgstr`"),
    ] {
        let actual = list_diagnostics(
            r#""Count: {a}""#,
            &format!("# A comment\nmsgid \"Count: {{a}}\"\n{entry}\n"),
        );
        assert_eq!(actual, [format!("talk.fr.po:{expected}")]);
    }
}

#[test]
fn empty_and_fuzzy_translations_are_missing() {
    let missing = ["talk.scene:2 this text has no `fr`"];
    let entry = "msgid \"Hello\"\nmsgstr \"Salut\"\n";
    assert_eq!(list_diagnostics(r#""Hello""#, "msgid \"Hello\"\nmsgstr \"\"\n"), missing);
    assert_eq!(list_diagnostics(r#""Hello""#, &format!("#, fuzzy\n{entry}")), missing);
    assert_eq!(list_diagnostics(r#"{ en "Hello" fr "" }"#, ""), missing);
    assert_eq!(list_diagnostics(r#"{ en "Hello" fr "" }"#, entry), [""; 0]);
    assert_eq!(list_diagnostics(r#""{a} x""#, ""), [""; 0]);
}

#[test]
fn labels_are_built_in_or_come_from_the_po_file() {
    let widths = include_str!("labels.tsv").lines().map(|row| row.split('\t').count());
    assert_eq!(std::collections::BTreeSet::from_iter(widths).len(), 1);
    let catalog = "msgctxt \"player\"\nmsgid \"Play\"\nmsgstr \"Chwarae\"\n\n\
        msgid \"Pause\"\nmsgstr \"A text of the scene\"\n";
    let files = MemoryFiles::default().with("talk.cy.po", catalog);
    for (tag, english, expected) in [
        ("de-AT", "Play", "Abspielen"),
        ("zh", "Pause", "暂停"),
        ("zh-TW", "Pause", "暫停"),
        ("cy", "Play", "Chwarae"),
        ("cy", "Pause", "Pause"),
    ] {
        assert_eq!(super::Labels::load(&files, "talk.scene", tag).get(english), expected);
    }
}
