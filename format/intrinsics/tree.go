package intrinsics

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/pointglass/pointglass/format/internal/lines"
	"github.com/pointglass/pointglass/internal/format/fault"
)

// node is a part of a JSON, YAML, XML or plain file. The items of a list have
// no key.
type node struct {
	key      string
	text     string
	children []*node
}

// maxDepth bounds the recursion over a tree.
const maxDepth = 32

func (n *node) add(key, text string) *node {
	key = strings.Map(func(r rune) rune {
		if strings.ContainsRune("_-. ", r) {
			return -1
		}
		return r
	}, strings.ToLower(key))
	child := &node{key: key, text: text}
	n.children = append(n.children, child)
	return child
}

// child returns the first child that has one of keys, preferring earlier keys.
func (n *node) child(keys ...string) *node {
	for _, key := range keys {
		if i := slices.IndexFunc(n.children, func(c *node) bool { return c.key == key }); i >= 0 {
			return n.children[i]
		}
	}
	return nil
}

// numbers flattens a number, a list, a list of rows or a matrix with a "data"
// entry. It returns nil if anything else is there.
func (n *node) numbers() (all []float64) {
	if n == nil {
		return nil
	}
	if data := n.child("data"); data != nil {
		return data.numbers()
	}
	for _, word := range strings.FieldsFunc(n.text, func(r rune) bool { return r <= ' ' || strings.ContainsRune(",;[]()", r) }) {
		v, ok := lines.Number([]byte(word), '.')
		if !ok {
			return nil
		}
		all = append(all, v)
	}
	for _, c := range n.children {
		if c.key != "" {
			return nil
		}
		all = append(all, c.numbers()...)
	}
	return all
}

// number returns the value of the child with one of keys, or zero.
func (n *node) number(keys ...string) float64 {
	if v := n.child(keys...).numbers(); len(v) == 1 {
		return v[0]
	}
	return 0
}

func parseJSON(data []byte) (*node, error) {
	var value any
	if err := json.Unmarshal(data, &value); err != nil {
		if syntax := new(json.SyntaxError); errors.As(err, &syntax) {
			return nil, fault.Broken("line %d: %w", 1+bytes.Count(data[:min(int(syntax.Offset), len(data))], []byte("\n")), err)
		}
		return nil, fault.Broken("%w", err)
	}
	root := &node{}
	root.fillJSON(value, 0)
	return root, nil
}

func (n *node) fillJSON(value any, depth int) {
	if depth > maxDepth {
		return
	}
	switch v := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			n.add(key, "").fillJSON(v[key], depth+1)
		}
	case []any:
		for _, item := range v {
			n.add("", "").fillJSON(item, depth+1)
		}
	case float64:
		n.text = strconv.FormatFloat(v, 'g', -1, 64)
	case string:
		n.text = v
	}
}

func parseYAML(data []byte) (*node, error) {
	// OpenCV starts with "%YAML:1.0", which is not YAML.
	if bytes.HasPrefix(data, []byte("%YAML")) {
		data = append([]byte("#"), data...)
	}
	var document yaml.Node
	if err := yaml.NewDecoder(bytes.NewReader(data)).Decode(&document); err != nil {
		return nil, fault.Broken("%w", err)
	}
	root := &node{}
	root.fillYAML(&document, 0)
	return root, nil
}

func (n *node) fillYAML(y *yaml.Node, depth int) {
	if depth > maxDepth {
		return
	}
	switch y.Kind {
	case yaml.MappingNode:
		for pairs := y.Content; len(pairs) >= 2; pairs = pairs[2:] {
			n.add(pairs[0].Value, "").fillYAML(pairs[1], depth+1)
		}
	case yaml.ScalarNode:
		n.text = y.Value
	default:
		for _, item := range y.Content {
			n.add("", "").fillYAML(item, depth+1)
		}
	}
}

// parseXML accepts several top elements, as PCL writes.
func parseXML(data []byte) (*node, error) {
	in := xml.NewDecoder(bytes.NewReader(data))
	in.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	open := []*node{{}}
	for len(open) <= maxDepth {
		token, err := in.Token()
		if errors.Is(err, io.EOF) {
			return open[0], nil
		} else if err != nil {
			return nil, fault.Broken("%w", err)
		}
		switch top := open[len(open)-1]; t := token.(type) {
		case xml.StartElement:
			open = append(open, top.add(t.Name.Local, ""))
			for _, a := range t.Attr {
				open[len(open)-1].add(a.Name.Local, a.Value)
			}
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			if len(top.text) < 4096 {
				top.text += string(bytes.TrimSpace(t)) + " "
			}
		}
	}
	return nil, fault.Unsupported("the XML is nested deeper than the limit of %d", maxDepth)
}

var (
	comment    = regexp.MustCompile(`(?m)(#|//).*$`)
	section    = regexp.MustCompile(`^\s*\[([A-Za-z][^\]]*)\]\s*$`)
	assignment = regexp.MustCompile(`([A-Za-z][\w.]*)["']?\s*[:=,;\s]\s*([-+]?\.?\d[\d.]*(?:,\d+\s*$)?(?:[eE][-+]?\d+)?)`)
	matrix     = regexp.MustCompile(`([A-Za-z][\w.]*)\s*[:=]\s*(?:(?:np\.)?array\()?([-+\d.eE\s,;\[\]]+)`)
)

// parsePlain reads "name = value" in its many spellings, a row of names above a
// row of values, and bare numbers.
func parsePlain(data []byte) *node {
	text := strings.TrimSpace(comment.ReplaceAllString(strings.ReplaceAll(string(data), "\r", "\n"), ""))
	root := &node{text: text}
	if root.numbers() != nil {
		return root
	}
	root.text = ""
	if heading, row, ok := strings.Cut(text, "\n"); ok {
		names := strings.FieldsFunc(heading, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`,;"`, r) })
		if values := (&node{text: row}).numbers(); len(values) == len(names) {
			for i, name := range names {
				root.add(name, strconv.FormatFloat(values[i], 'g', -1, 64))
			}
			return root
		}
	}
	for _, m := range matrix.FindAllStringSubmatch(text, -1) {
		if len((&node{text: m[2]}).numbers()) > 3 {
			root.add(m[1], m[2])
		}
	}
	current := root
	for line := range strings.Lines(text) {
		if m := section.FindStringSubmatch(line); m != nil {
			current = root.add(m[1], "")
		}
		for _, m := range assignment.FindAllStringSubmatch(line, -1) {
			current.add(m[1], strings.Replace(m[2], ",", ".", 1))
		}
	}
	return root
}

// parseRows reads a matrix of three or four rows among titles, as NumPy's repr
// wraps it, or with decimal commas.
func parseRows(data []byte) (*node, error) {
	var rows []string
	for line := range strings.Lines(strings.ReplaceAll(string(data), "array(", "")) {
		if len((&node{text: line}).numbers()) >= 3 {
			rows = append(rows, line)
		}
	}
	if len(rows) != 3 && len(rows) != 4 {
		return &node{}, nil
	}
	root := &node{text: strings.Join(rows, " ")}
	// Commas are decimal where they cannot be separators: the words already make a matrix.
	if len(strings.Fields(strings.ReplaceAll(root.text, ";", " "))) == len(rows)*len(rows) && !strings.Contains(root.text, ", ") {
		root.text = strings.ReplaceAll(root.text, ",", ".")
	}
	return root, nil
}
