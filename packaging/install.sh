#!/bin/bash
# install.sh install|uninstall FOLDER puts bin/viewer and its files under FOLDER, or removes them.
set -euo pipefail

action=$1 prefix=${2/#\~/$HOME}
repository=$(dirname "$0")/..

# place MODE PATH COMMAND... writes what the command prints.
place() {
	local mode=$1 path=$prefix/$2
	shift 2
	if [[ $action == uninstall ]]; then
		rm -f "$path"
	else
		"$@" | install -D -m "$mode" /dev/stdin "$path"
	fi
}

viewer=$repository/bin/viewer
place 755 bin/viewer cat "$viewer"
place 644 share/applications/pointglass.desktop cat "$repository/assets/pointglass.desktop"
place 644 share/icons/hicolor/scalable/apps/pointglass.svg cat "$repository/assets/pointglass.svg"
place 644 share/icons/hicolor/128x128/apps/pointglass.png cat "$repository/assets/pointglass.png"
place 644 share/bash-completion/completions/viewer "$viewer" completion bash
place 644 share/zsh/site-functions/_viewer "$viewer" completion zsh
place 644 share/fish/vendor_completions.d/viewer.fish "$viewer" completion fish
