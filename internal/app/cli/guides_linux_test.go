package cli

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"github.com/pointglass/pointglass/internal/testing/gputest"
	"github.com/pointglass/pointglass/internal/testing/testenv"
)

// shellBlock finds what a guide's reader can run with no camera and no second machine. The rest is marked "text".
var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")

func TestTheGuidesCommandsWork(t *testing.T) {
	needGL(t)
	root := testenv.Root(t)
	guides := gputest.Must(filepath.Glob(filepath.Join(root, "docs", "guides", "*.md")))
	if len(guides) == 0 {
		t.Fatal("there are no guides")
	}
	for _, guide := range guides {
		t.Run(filepath.Base(guide), func(t *testing.T) {
			commands := commandsOf(string(gputest.Must(os.ReadFile(guide))))
			if len(commands) == 0 {
				t.Fatal("the guide has no commands")
			}
			reader := newTerminal(t, root)
			for _, line := range commands {
				reader.enter(line)
			}
		})
	}
}

func commandsOf(guide string) (commands []string) {
	for _, block := range shellBlock.FindAllStringSubmatch(guide, -1) {
		for line := range strings.Lines(strings.TrimSpace(block[1])) {
			commands = append(commands, strings.TrimSpace(line))
		}
	}
	return commands
}

// terminal is a shell in a folder that has the examples, with the viewer and the Python package installed.
type terminal struct {
	t           *testing.T
	folder      string
	environment []string
}

func newTerminal(t *testing.T, root string) terminal {
	python := testenv.Python(t)
	folder, programs := t.TempDir(), t.TempDir()
	gputest.Check(t, os.Symlink(filepath.Join(root, "examples"), filepath.Join(folder, "examples")))
	gputest.Check(t, os.Symlink(gputest.Must(os.Executable()), filepath.Join(programs, "viewer")))
	environment := append(os.Environ(),
		asViewer+"=1",
		"PATH="+programs+":"+filepath.Dir(python)+":"+os.Getenv("PATH"),
		"PYTHONPATH="+filepath.Join(root, "python"),
		"PYTHONDONTWRITEBYTECODE=1",
	)
	return terminal{t: t, folder: folder, environment: environment}
}

// enter runs one command. In place of the window it takes a screenshot with the panels, which has the same sources and flags.
func (s terminal) enter(line string) {
	s.t.Helper()
	words := strings.Fields(line)
	isSubcommand := func(c *cobra.Command) bool { return c.Name() == words[1] }
	switch {
	case strings.HasSuffix(line, "&"):
		s.leaveRunning(s.command(strings.TrimSuffix(line, "&")))
	case words[0] == "viewer" && words[1] == "serve":
		s.visit(line)
	case words[0] == "viewer" && !slices.ContainsFunc(New().Commands(), isSubcommand):
		s.run("viewer screenshot --ui --size 800x500 -o window.png" + strings.TrimPrefix(line, "viewer"))
	default:
		s.run(line)
	}
}

func (s terminal) command(line string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(s.t.Context(), 10*deadline)
	s.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "sh", "-c", "exec "+line)
	cmd.Dir = s.folder
	cmd.Env = s.environment
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	return cmd
}

func (s terminal) run(line string) {
	s.t.Helper()
	if said, err := s.command(line).CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v\n%s", line, err, said)
	}
}

func (s terminal) leaveRunning(cmd *exec.Cmd) {
	gputest.Check(s.t, cmd.Start())
	// The test's context has ended by then, and the process with it.
	s.t.Cleanup(func() { _ = cmd.Wait() })
}

// visit starts a server, and fetches the link that it prints.
func (s terminal) visit(line string) {
	s.t.Helper()
	server := s.command(line)
	var messages output
	server.Stderr = &messages
	printed := gputest.Must(server.StdoutPipe())
	s.leaveRunning(server)
	link, err := bufio.NewReader(printed).ReadString('\n')
	if err != nil {
		s.t.Fatalf("%s printed no link: %v\n%s", line, err, &messages)
	}
	response := gputest.Must(http.Get(strings.TrimSpace(link)))
	defer func() { _ = response.Body.Close() }()
	if page := string(gputest.Must(io.ReadAll(response.Body))); !strings.Contains(page, "<canvas") {
		s.t.Errorf("%s: the link gives %s: %.200s", line, response.Status, page)
	}
}
