package format

import (
	"context"
	"encoding/xml"
	"errors"
	"html"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"qis/sources/files/fault"
	"qis/sources/files/infer"
)

const (
	schemaInstance = "http://www.w3.org/2001/XMLSchema-instance"
	maxEntityBytes = 1 << 10
)

// xmlParser reads raw tokens, since the others lose the prefixes that an XPath names.
type xmlParser struct {
	*xml.Decoder
	limits Limits
	sink   treeSink
	open   []xmlElement
	rooted bool
	// tokenLimit falls where entities are declared, since the decoder expands them within a token.
	tokenLimit int64
}

type xmlElement struct {
	name xml.Name
	// spaces holds the namespace of each prefix in scope.
	spaces map[string]string
}

func parseXML(ctx context.Context, content io.Reader, s *Settings, sink treeSink) error {
	p := &xmlParser{limits: s.Limits, sink: sink, tokenLimit: maxRecordBytes}
	guard := tokenGuard(ctx, content, &p.tokenLimit)
	p.Decoder = xml.NewDecoder(transform.NewReader(guard, unicode.BOMOverride(s.Encoding.NewDecoder())))
	p.Entity = xml.HTMLEntity
	p.CharsetReader = func(name string, text io.Reader) (io.Reader, error) {
		if s.EncodingStated || strings.HasPrefix(strings.ToLower(name), "utf-16") {
			return text, nil // it is decoded already, or its declaration could not have been read
		}
		declared, err := EncodingNamed(name)
		if err != nil || declared == encoding.Nop {
			return text, err
		}
		return declared.NewDecoder().Reader(text), nil
	}
	for {
		line, _ := p.InputPos()
		token, err := p.RawToken()
		guard.count = 0
		switch {
		case errors.Is(err, io.EOF) && len(p.open) > 0:
			return fault.At(line, "the file ends within <%s>: is it cut short?", spelled(p.open[len(p.open)-1].name))
		case errors.Is(err, io.EOF) && !p.rooted:
			return fault.At(1, "the file is empty")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return xmlFault(ctx, line, err)
		}
		if err := p.take(token, line); err != nil {
			return err
		}
	}
}

func xmlFault(ctx context.Context, line int, err error) error {
	syntax, ok := errors.AsType[*xml.SyntaxError](err)
	switch {
	case explained(ctx, err):
		return err
	case !ok:
		return fault.At(line, "%v", err)
	case strings.Contains(syntax.Msg, "UTF-8"):
		return fault.At(syntax.Line, notUTF8)
	case strings.Contains(syntax.Msg, "entity"):
		return fault.At(syntax.Line, "%s: write & as &amp;; external entities, and those that hold markup or more than %s, are never loaded",
			syntax.Msg, bytesText(maxEntityBytes))
	case strings.Contains(syntax.Msg, "EOF"):
		return fault.At(syntax.Line, "the file ends within a tag: is it cut short?")
	}
	return fault.At(syntax.Line, "this is not well-formed XML: %s", syntax.Msg)
}

func spelled(name xml.Name) string {
	return tag{identity: identity{name: name.Local}, prefix: name.Space}.String()
}

func (p *xmlParser) take(token xml.Token, line int) error {
	switch token := token.(type) {
	case xml.StartElement:
		return p.start(token, line)
	case xml.EndElement:
		last := len(p.open) - 1
		if last < 0 {
			return fault.At(line, "</%s> closes nothing", spelled(token.Name))
		} else if p.open[last].name != token.Name {
			return fault.At(line, "<%s> is closed by </%s>", spelled(p.open[last].name), spelled(token.Name))
		}
		p.open = p.open[:last]
		return p.sink.close()
	case xml.CharData:
		if len(p.open) > 0 {
			return p.sink.text(string(token), 0)
		} else if infer.Trim(string(token)) != "" {
			return fault.At(line, "this is not well-formed XML: there is text outside the root element")
		}
	case xml.Directive:
		if !p.rooted {
			p.declareEntities(string(token))
		}
	}
	return nil
}

func (p *xmlParser) start(element xml.StartElement, line int) error {
	var spaces map[string]string
	if len(p.open) > 0 {
		spaces = p.open[len(p.open)-1].spaces
	} else if p.rooted {
		return fault.At(line, "<%s> is a second root: put one element around all the records", spelled(element.Name))
	}
	spaces, attributes := declareSpaces(spaces, element.Attr)
	p.open = append(p.open, xmlElement{element.Name, spaces})
	p.rooted = true
	if err := p.limits.checkDepth(line, len(p.open)); err != nil {
		return err
	}
	if err := p.sink.open(tagOf(element.Name, spaces, false), line); err != nil {
		return err
	}
	for _, attribute := range attributes {
		t := tagOf(attribute.Name, spaces, true)
		if t.space == schemaInstance && t.name != "type" {
			continue // nil and schemaLocation are no data
		}
		if err := leaf(p.sink, t, line, attribute.Value, 0); err != nil {
			return err
		}
	}
	return nil
}

// declareSpaces takes the declarations of namespaces out of an element's attributes.
func declareSpaces(outer map[string]string, all []xml.Attr) (map[string]string, []xml.Attr) {
	declares := func(a xml.Attr) bool { return a.Name.Space == "xmlns" || a.Name == xml.Name{Local: "xmlns"} }
	if !slices.ContainsFunc(all, declares) {
		return outer, all
	}
	spaces := map[string]string{}
	maps.Copy(spaces, outer)
	for _, a := range all {
		if a.Name.Space == "xmlns" {
			spaces[a.Name.Local] = a.Value
		} else if declares(a) {
			spaces[""] = a.Value
		}
	}
	return spaces, slices.DeleteFunc(all, declares)
}

func tagOf(name xml.Name, spaces map[string]string, attribute bool) tag {
	t := tag{identity: identity{space: name.Space, name: name.Local, attribute: attribute}, prefix: name.Space}
	if space, declared := spaces[name.Space]; declared && (name.Space != "" || !attribute) {
		t.space = space
	}
	return t
}

var (
	internalEntity  = regexp.MustCompile(`<!ENTITY\s+([^\s%]+)\s+("[^"<]*"|'[^'<]*')\s*>`)
	entityReference = regexp.MustCompile(`&[^;]*;`)
)

// declareEntities learns the short, plain entities of a DOCTYPE. A use of any other is then a syntax error.
func (p *xmlParser) declareEntities(doctype string) {
	p.Entity = maps.Clone(p.Entity)
	for _, match := range internalEntity.FindAllStringSubmatch(doctype, maxPaths) {
		text := match[2][1 : len(match[2])-1]
		usable := len(text) <= maxEntityBytes
		text = entityReference.ReplaceAllStringFunc(text, func(reference string) string {
			if known, ok := p.Entity[reference[1:len(reference)-1]]; ok && usable {
				return known
			}
			usable = usable && html.UnescapeString(reference) != reference
			return html.UnescapeString(reference)
		})
		if usable && len(text) <= maxEntityBytes {
			p.Entity[match[1]] = text
			p.tokenLimit = min(p.tokenLimit, maxRecordBytes*8/int64(len(text)+1))
		}
	}
}
