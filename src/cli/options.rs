//! Arguments that several commands share. Their doc comments are the `--help` text.

use std::path::{Path, PathBuf};

use crate::base::diagnostic::Result;
use crate::base::theme::THEME_NAMES;
use crate::fs::disk::DiskFiles;

#[derive(clap::Args)]
pub struct SceneArguments {
    /// The .scene file
    pub file: PathBuf,
    /// Only this scene; times then count from its start
    #[arg(long, value_name = "NAME")]
    pub scene: Option<String>,
}

#[derive(clap::Args)]
pub struct LanguageArgument {
    /// The language of texts and captions [default: the file's first]
    #[arg(long, value_name = "TAG")]
    pub lang: Option<String>,
    /// Treat the file as having only these languages, as in de,it
    #[arg(long, value_name = "TAGS", value_delimiter = ',')]
    pub languages: Vec<String>,
}

#[derive(Default, clap::Args)]
pub struct ThemeArgument {
    /// Draw with this theme in place of the file's
    #[arg(long, value_name = "NAME", value_parser = THEME_NAMES)]
    pub theme: Option<String>,
}

#[derive(clap::Args)]
pub struct RootArgument {
    /// Let a scene read files under this directory too
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    pub root: Option<PathBuf>,
}

impl RootArgument {
    pub fn open(&self, main: &Path) -> Result<DiskFiles> {
        DiskFiles::open(main, self.root.as_deref())
    }
}
