# shellcheck shell=bash
# Functions that create conda environments and build the tree. Sourced by the other scripts.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
cache=${VIDETTE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/vidette}

say() { printf 'vidette: %s\n' "$*" >&2; }
die() {
  say "$@"
  exit 1
}

# Runs a command under a lock, so that two first runs do not trample each other.
locked() {
  local lock=$1
  shift
  mkdir -p "$(dirname "$lock")"
  {
    if command -v flock >/dev/null; then flock 9; fi
    "$@" 9>&-
  } 9>"$lock"
}

download_micromamba() {
  local target=$1 platform url partial expected
  case $(uname -sm) in
    "Linux x86_64") platform=linux-64 ;;
    "Linux aarch64") platform=linux-aarch64 ;;
    *) return 1 ;;
  esac
  url=${VIDETTE_MICROMAMBA_URL:-https://github.com/mamba-org/micromamba-releases/releases/latest/download}
  url+=/micromamba-$platform
  say "downloading micromamba from $url"
  mkdir -p "$(dirname "$target")"
  partial=$target.$$.partial
  if expected=$(fetch "$url.sha256") && fetch "$url" >"$partial"; then
    if [[ $(sha256sum <"$partial") == "${expected:0:64} "* ]]; then
      chmod +x "$partial" && mv "$partial" "$target" && return
    fi
    say "the download does not match its checksum"
  fi
  rm -f "$partial"
  return 1
}

fetch() {
  if command -v curl >/dev/null; then
    curl --fail --silent --show-error --location --connect-timeout 20 "$1"
  else
    wget --quiet --timeout=20 --tries=2 --output-document=- "$1"
  fi
}

# Prints the path of micromamba, mamba or conda.
find_conda() {
  local name own=$cache/bin/micromamba
  for name in micromamba mamba conda; do
    type -P "$name" && return
  done
  [[ -x $own ]] || download_micromamba "$own" ||
    die "found no micromamba, mamba or conda, and could not download micromamba." \
      "Install one (https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html)," \
      "put it on PATH and run this again."
  printf '%s\n' "$own"
}

create_environment() {
  local file=$1 prefix=$2 conda
  [[ -e $prefix/.complete ]] && return
  conda=$(find_conda) || exit 1
  say "installing ${file#"$root"/} into $prefix (once)"
  rm -rf "$prefix"
  local -x PYTHONPATH= # Else pip leaves out what it finds there.
  if [[ $conda == */micromamba ]]; then
    MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$cache/mamba} \
      "$conda" create --yes --quiet --prefix "$prefix" --file "$file"
  else
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
      "$conda" env create --quiet --prefix "$prefix" --file "$file"
  fi </dev/null >&2 || die "could not create the environment: see the messages above"
  touch "$prefix/.complete"
}

# Prints the prefix of the environment that a file describes, creating it if need be. It is named
# after the file's content, so checkouts share it, and it lies outside them because conda's
# compilers do not work under a path with spaces.
environment_for() {
  local file=$1 digest prefix
  digest=$(sha256sum <"$file")
  prefix=$cache/envs/${digest:0:12}
  if [[ ! -e $prefix/.complete ]]; then
    [[ $prefix != *[[:space:]]* ]] ||
      die "conda's tools cannot live under '$cache'. Set VIDETTE_CACHE to a folder without spaces."
    locked "$prefix.lock" create_environment "$file" "$prefix" || exit 1
  fi
  printf '%s\n' "$prefix"
}

install_wheels() {
  [[ -d $wheels ]] && return
  say "installing wheels.txt into $wheels (once)"
  rm -rf "$wheels.partial"
  python -m pip install --quiet --no-deps --no-compile --root-user-action ignore \
    --target "$wheels.partial" --requirement "$root/wheels.txt" </dev/null >&2 ||
    say "going on without OpenVINO, LiteRT, WebGPU and the newest ONNX Runtime." \
      "To try again, delete $wheels and build/."
  # The environment has OpenVINO's libraries already, and one process must not load two copies.
  rm -rf "$wheels.partial/openvino/libs"
  local library
  for library in "$wheels.partial"/onnxruntime/capi/libonnxruntime.so.*; do
    [[ ! -e $library ]] || ln -s "${library##*/}" "${library%/*}/libonnxruntime.so"
  done
  mkdir -p "$wheels.partial" && mv "$wheels.partial" "$wheels"
}

enter() {
  prefix=$(environment_for "$1") || exit 1
  export CONDA_PREFIX=$prefix CMAKE_PREFIX_PATH=$prefix
  export PATH=$prefix/bin:$PATH
  export PKG_CONFIG_PATH=$prefix/lib/pkgconfig:$prefix/share/pkgconfig
  export PYTHONNOUSERSITE=1
}

activate() {
  enter "$root/environment.yml"
  wheels=$prefix/wheels-$(sha256sum <"$root/wheels.txt" | cut -c1-12)
  [[ -d $wheels ]] || locked "$prefix.lock" install_wheels
  export CMAKE_PREFIX_PATH=$wheels/onnxruntime/capi:$prefix:$wheels/openvino:$wheels/ai_edge_litert
  CMAKE_PREFIX_PATH+=:$wheels/onnxruntime_ep_webgpu
  export OPENVINO_INCLUDE_DIR=$wheels/openvino/include
  # A registry shared with the system's GStreamer would be rebuilt at every switch between them.
  export GST_REGISTRY=${GST_REGISTRY:-$root/build/gstreamer-registry.bin}
}

run_build() {
  local folder=$1 target=$2 stamp="${wheels:-$prefix} $root ${*:3}" log=$1/build.log
  if [[ ! -e $folder/.configured || $(<"$folder/.configured") != "$stamp" ]]; then
    say "configuring ${folder#"$root"/}"
    cmake --fresh -G Ninja -S "$root" -B "$folder" -DCMAKE_CXX_COMPILER="$prefix/bin/g++" \
      -DVIDETTE_TESTS=ON -DVIDETTE_WERROR="${CI:-OFF}" "${@:3}" >"$log" 2>&1 ||
      { cat "$log" >&2 && die "could not configure the build"; }
    printf '%s' "$stamp" >"$folder/.configured"
  fi
  [[ $(ninja -C "$folder" -n "$target" 2>&1) == *"no work to do"* ]] && return
  say "building ${folder#"$root"/}"
  if [[ -t 2 ]]; then
    ninja -C "$folder" -j "$(nproc)" "$target" >&2
  else
    ninja -C "$folder" -j "$(nproc)" --quiet "$target" >&2
  fi || die "the build failed"
}

# Usage: build FOLDER TARGET [CMAKE_OPTION...]
build() {
  locked "$1/.lock" run_build "$@" </dev/null
}

# Usage: run_cpp_tests FOLDER [CTEST_OPTION...]
run_cpp_tests() {
  RC_PARAMS=${RC_PARAMS:-max_success=400} \
    ctest --test-dir "$1/tests" --parallel "$(nproc)" --output-on-failure --no-tests=error "${@:2}"
}

build_release() {
  build "$root/build/release" "$1" -DCMAKE_BUILD_TYPE=Release
}

# Builds the product and puts its programs and its plugin on the search paths.
use_release_build() {
  activate
  build_release all
  export PATH=$root/build/release/bin:$PATH
  export CMAKE_PREFIX_PATH=$root/build/release:$CMAKE_PREFIX_PATH
  export PKG_CONFIG_PATH=$root/build/release/lib/pkgconfig:$PKG_CONFIG_PATH
  export PYTHONPATH=$root/build/release/share/vidette/python${PYTHONPATH:+:$PYTHONPATH}
  export GI_TYPELIB_PATH=$root/build/release/lib/girepository-1.0${GI_TYPELIB_PATH:+:$GI_TYPELIB_PATH}
  export GST_PLUGIN_PATH=$root/build/release/lib/gstreamer-1.0${GST_PLUGIN_PATH:+:$GST_PLUGIN_PATH}
}
