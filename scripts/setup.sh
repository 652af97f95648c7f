# shellcheck shell=bash
# Installing and building, for scripts that source this file. It moves to the project's root.
# docs/install.md describes the variables ROIL_PACKAGES and ROIL_PRESET.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
preset=${ROIL_PRESET:-default}
conda_prefix=$PWD/.deps/conda
venv=$PWD/.deps/venv
export MDSIM=$PWD/build/$preset/bin/mdsim FLUIDSIM=$PWD/build/$preset/bin/fluidsim

apt_packages=(
  g++ cmake ninja-build libcli11-dev libfftw3-dev libfmt-dev libgmock-dev libgtest-dev libhdf5-dev
  libnetcdf-dev libpugixml-dev libvtk9-dev libyaml-cpp-dev nlohmann-json3-dev python3-venv zlib1g-dev
  gemmi-dev tao-pegtl-dev libmuparser-dev libopenmpi-dev openmpi-bin python3-dev libeigen3-dev
)
mapfile -t conda_packages < <(sed -n '/^dependencies:/,$s/^  - //p' environment.yml)

say() { printf '==> %s\n' "$*" >&2; }

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

# Prints those of the Debian packages named that are not installed.
missing_apt_packages() {
  local package
  for package; do
    dpkg-query --show --showformat='${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
      echo "$package"
  done
}

# Asks for a password only where there is a terminal and the user is in a group that may use sudo.
can_be_root() {
  ((EUID == 0)) && return
  has sudo || return
  sudo -n true 2>/dev/null || { [[ -t 0 ]] && id -nG | grep -qwE 'sudo|admin' && sudo -v; }
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_with_apt() {
  local missing
  mapfile -t missing < <(missing_apt_packages "$@")
  ((${#missing[@]} > 0)) || return 0
  say "Installing ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

install_with_conda() {
  local record=$conda_prefix/roil-packages.txt action=create tool
  [[ -f $record && $(<"$record") == "$*" ]] && return
  # An activated shell has these tools as functions, which scripts don't inherit.
  for tool in micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}" ""; do
    has "$tool" && break
  done
  [[ -n $tool ]] || fail "Roil's libraries must be installed. That takes root on Debian or Ubuntu," \
    "or else one of micromamba, mamba and conda on the PATH. None was found; see docs/install.md."
  [[ -d $conda_prefix/conda-meta ]] && action=install
  say "Installing from conda-forge into $conda_prefix"
  "$tool" "$action" --yes --quiet --prefix "$conda_prefix" \
    --override-channels --channel conda-forge "$@"
  echo "$*" >"$record"
}

# A conda environment, once made, stays in use: the build folder refers to it.
package_source() {
  if [[ ! -d $conda_prefix ]] && has apt-get &&
    { [[ -z $(missing_apt_packages "${apt_packages[@]}") ]] || can_be_root; }; then
    echo apt
  else
    echo conda
  fi
}

install_libraries() {
  case ${ROIL_PACKAGES:-$(package_source)} in
    apt) install_with_apt "${apt_packages[@]}" ;;
    conda)
      install_with_conda "${conda_packages[@]}"
      export PATH=$conda_prefix/bin:$PATH CMAKE_PREFIX_PATH=$conda_prefix
      export CC=$conda_prefix/bin/gcc CXX=$conda_prefix/bin/g++ CUDAHOSTCXX=$conda_prefix/bin/g++
      ;;
    none) ;;
    *) fail "ROIL_PACKAGES is '$ROIL_PACKAGES'; expected apt, conda or none" ;;
  esac
}

# Installs the packages of a requirements file into $venv.
install_python_tools() {
  [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
  say "Checking the Python packages of $1"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$1"
}

# Builds the target named.
build() {
  say "Building in build/$preset"
  cmake --preset "$preset" --log-level=WARNING
  cmake --build --preset "$preset" --target "$1"
}
