package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/mattn/go-isatty"

	"qis/internal/gateway"
	"qis/internal/server/tabular"
)

func printAnswer(out io.Writer, format string, response *gateway.Response) error {
	if format == "json" {
		return printJSON(out, response.JSON())
	}
	if len(response.Errors) > 0 {
		return nil // A table has no place for them, and would pass for the whole answer.
	}
	table, err := tabular.Of(response)
	if err != nil {
		return fmt.Errorf("--format %s: %w", format, err)
	}
	if format == "csv" {
		_, err = out.Write(table.CSV())
	} else {
		_, err = out.Write(table.Text())
	}
	return err
}

// printJSON indents for a person at a terminal.
func printJSON(out io.Writer, document []byte) error {
	if file, ok := out.(*os.File); ok && isatty.IsTerminal(file.Fd()) {
		var indented bytes.Buffer
		if err := json.Indent(&indented, document, "", "  "); err != nil {
			return err
		}
		document = indented.Bytes()
	}
	_, err := fmt.Fprintf(out, "%s\n", document)
	return err
}

func printProblems(stderr io.Writer, response *gateway.Response) {
	for _, failure := range response.Errors {
		var place string
		if len(failure.Path) > 0 {
			place = " at " + failure.Path.String()
		} else if len(failure.Locations) > 0 {
			place = fmt.Sprintf(" at line %d, column %d", failure.Locations[0].Line, failure.Locations[0].Column)
		}
		fmt.Fprintf(stderr, "qis: error %v%s: %s\n", failure.Extensions["code"], place, failure.Message)
	}
	for _, notice := range response.Notices {
		fmt.Fprintf(stderr, "qis: notice %s: %s\n", notice.Code, notice.Message)
	}
}

func printSteps(stderr io.Writer, steps []gateway.Step) {
	for _, step := range steps {
		indent, runner, rows := strings.Repeat("  ", step.Depth), "gateway", "rows"
		if step.Source != "" {
			runner = "source " + step.Source
		}
		if step.Rows == 1 {
			rows = "row"
		}
		fmt.Fprintf(stderr, "%s- %s: %d %s in %s\n", indent, runner, step.Rows, rows, step.Duration.Round(time.Microsecond))
		for line := range strings.SplitSeq(step.Text, "\n") {
			fmt.Fprintf(stderr, "%s  %s\n", indent, line)
		}
	}
}
