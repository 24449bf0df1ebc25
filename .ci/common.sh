# shellcheck shell=bash
# Moves a check into an empty folder outside the checkout, with no display and no settings.

# shellcheck disable=SC2034 # The checks use it.
repository=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
# A check redefines clean_up when it leaves something outside $work.
clean_up() { :; }
trap 'clean_up; rm -rf "$work"' EXIT
cd "$work" || exit
unset DISPLAY WAYLAND_DISPLAY

fail() {
	echo "$*" >&2
	exit 1
}

# A picture of one colour is far smaller than the simulated scene.
check_png() {
	[[ $(head -c 4 "$1") == $'\x89PNG' && $(stat -c %s "$1") -gt 20000 ]] || fail "$1 is not a picture of the scene"
}

# check_viewer PROGRAM VERSION
check_viewer() {
	local said
	said=$("$1" --version)
	[[ $said == *"$2"* ]] || fail "$1 --version says '$said', not $2"
	rm -f shot.png
	XDG_CONFIG_HOME=$work "$1" screenshot sim -o shot.png
	check_png shot.png
}
