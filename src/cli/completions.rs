//! `canal completions`.

use clap::Command;
use clap_complete::Shell;

use super::output::{CommandResult, print};

const EXAMPLES: &str = "\
Bash and fish look for a file with the program's name, so save the script under both:
  canal completions bash | tee ~/.local/share/bash-completion/completions/canal{,-play} > /dev/null
  canal completions fish | tee ~/.config/fish/completions/canal{,-play}.fish > /dev/null
  canal completions zsh > ~/.zfunc/_canal";

/// Print a script that completes canal and canal-play in your shell
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    shell: Shell,
}

/// `programs` are the definitions of `canal-play` and `canal`, in that order.
pub fn run(Arguments { shell }: Arguments, programs: [Command; 2]) -> CommandResult {
    let [player, canal] = programs.map(|mut program| {
        let (name, mut script) = (program.get_name().to_owned(), Vec::new());
        clap_complete::generate(shell, &mut program, name, &mut script);
        String::from_utf8_lossy(&script).trim().to_owned()
    });
    print(match shell {
        // The first line names the programs for which zsh loads the file, as the function `_canal`.
        // That first call must dispatch to the function of the program being completed.
        Shell::Zsh => {
            let player = player.replacen("#compdef", "#compdef canal", 1);
            format!("{player}\n\n{}", canal.replace("_canal \"$@\"", "_$service \"$@\""))
        }
        // `using` statements are valid only at the top of a script.
        Shell::PowerShell => {
            let rest = canal.lines().skip_while(|line| line.starts_with("using "));
            format!("{player}\n{}", Vec::from_iter(rest).join("\n"))
        }
        _ => format!("{player}\n\n{canal}"),
    })
}
