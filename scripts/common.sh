# shellcheck shell=bash
# Shared by the scripts, which then run in the project's top directory.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

VOICE=en_US-ljspeech-medium
WINDOWS_TARGET=x86_64-pc-windows-gnu

need_rust() {
    command -v cargo >/dev/null && return
    echo "Canal needs Rust 1.100 or later: see https://rustup.rs" >&2
    return 1
}

# need_packages NAME…: installs the Debian packages that are missing, or names them.
need_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "Have your system's equivalents of these Debian packages installed: $*" >&2
        return
    fi
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    # A stale source can fail the update and still leave the packages installable.
    "${apt[@]}" update || true
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null && return
    echo "Please install these packages and run this again: ${missing[*]}" >&2
    return 1
}

need_build_tools() {
    need_rust
    # OpenH264 builds without nasm too, but then encodes more slowly.
    need_packages g++ nasm pkg-config libasound2-dev
}

# need_python DIRECTORY REQUIREMENT…: a virtual environment in DIRECTORY with these PyPI packages.
need_python() {
    local directory=$1
    shift
    [[ -f $directory/requirements && $(<"$directory/requirements") == "$*" ]] && return
    python3 -c 'import ensurepip' 2>/dev/null || need_packages python3-venv
    python3 -m venv "$directory"
    "$directory/bin/pip" install --quiet --disable-pip-version-check "$@" || return
    echo "$*" >"$directory/requirements"
}

# Where Canal looks for Piper and its voices.
get_data_directory() {
    local directory=${XDG_DATA_HOME:-$HOME/.local/share}
    [[ $(uname) != Darwin ]] || directory="$HOME/Library/Application Support"
    echo "$directory/canal"
}

# Piper and the default English voice.
need_piper() {
    local data
    data=$(get_data_directory)
    need_python "$data/piper" 'piper-tts>=1.9' || return
    [[ -f $data/voices/$VOICE.onnx && -f $data/voices/$VOICE.onnx.json ]] ||
        "$data/piper/bin/python" -m piper_tts.download_voices --download-dir "$data/voices" $VOICE
}

# The speech engines and the voice of the narrated gallery scenes.
need_voices() {
    need_packages espeak-ng curl && need_piper
}

# What builds and checks the editors' support and the site, in the node_modules of each.
need_node_modules() {
    if ! node -e 'process.exit(parseInt(process.versions.node) < 26 ? 1 : 0)' 2>/dev/null; then
        echo "Canal's tests and linters need Node.js 26 or later: see https://nodejs.org" >&2
        return 1
    fi
    local package
    for package in editors site; do
        [[ $package/node_modules/.package-lock.json -nt $package/package-lock.json ]] ||
            npm ci --prefix $package --loglevel error
    done
}

# Neovim and tree-sitter, in target/tools/bin or on the PATH.
need_editors() {
    local PATH=target/tools/bin:$PATH version=0.27
    if ! command -v nvim >/dev/null; then
        if command -v micromamba >/dev/null; then
            micromamba create --yes --quiet --prefix "$PWD/target/tools" --channel conda-forge nvim
        else
            need_packages neovim
        fi
    fi
    [[ $(tree-sitter --version 2>/dev/null) == "tree-sitter $version."* ]] && return
    # conda-forge has no build of this version. A debug build compiles faster and suffices here.
    cargo install --quiet --locked --debug --force --no-default-features --root target/tools \
        tree-sitter-cli --version "^$version"
}

# actionlint, in target/actionlint/bin or on the PATH.
need_actionlint() {
    PATH=$PWD/target/actionlint/bin:$PATH
    command -v actionlint >/dev/null && return
    if command -v micromamba >/dev/null; then
        micromamba create --yes --quiet --prefix "$PWD/target/actionlint" --channel conda-forge actionlint
    elif command -v go >/dev/null; then
        GOBIN=$PWD/target/actionlint/bin go install github.com/rhysd/actionlint/cmd/actionlint@latest
    else
        echo "Please install actionlint, or micromamba or Go: see https://github.com/rhysd/actionlint" >&2
        return 1
    fi
}

# need_rust_target TRIPLE
need_rust_target() {
    [[ -d $(rustc --print sysroot)/lib/rustlib/$1 ]] || rustup target add "$1"
}

# What cross-compiles for Windows.
need_windows_toolchain() {
    need_packages g++-mingw-w64-x86-64-win32
    need_rust_target $WINDOWS_TARGET
    # Windows has no libstdc++-6.dll, so the linker must find the static library first.
    mkdir -p target/mingw
    ln -sf "$(x86_64-w64-mingw32-g++ -print-file-name=libstdc++.a)" target/mingw
    export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS=-Lnative=target/mingw
}

# Rust's WebAssembly target, and the directory in which build.rs compiles the web player.
need_web_toolchain() {
    # One directory, so that debug and release builds share one web player.
    export CANAL_WEB_TARGET_DIR=${CANAL_WEB_TARGET_DIR:-$(get_target_directory)/web-player}
    need_rust_target wasm32-unknown-unknown
}

# Where Cargo builds, as an absolute path.
get_target_directory() {
    local directory=${CARGO_TARGET_DIR:-target}
    [[ $directory == /* ]] || directory=$PWD/$directory
    echo "$directory"
}
