package route

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/internal/engine/federation/selection"
	"qis/query"
)

// printer writes the GraphQL of a plan's jumps.
type printer struct {
	*planner
	plan *Plan

	visited   map[*Solution]bool
	aliases   map[aliasKey]string
	variables map[variableKey]*Variable
	fragments map[*Solution]*Fragment
	parts     map[string]*Part
	digest    strings.Builder
}

type aliasKey struct {
	subgraph int
	key      int32
	// GraphQL lets two fields share an alias only if they are of one type.
	of string
}

type variableKey struct {
	argument *selection.Argument
	of       string
}

// text is some selections, without braces round them, and what they refer to.
type text struct {
	selections []string
	variables  []*Variable
	fragments  []*Fragment
}

func (t *text) include(other *text) {
	t.variables = query.AppendNew(t.variables, other.variables...)
	t.fragments = query.AppendNew(t.fragments, other.fragments...)
}

// braced is never empty, which GraphQL would refuse. Nothing reads the member that fills it.
func (t *text) braced() string {
	if len(t.selections) == 0 {
		return "{_t:__typename}"
	}
	return "{" + strings.Join(t.selections, " ") + "}"
}

func newPrinter(p *planner, plan *Plan) *printer {
	return &printer{
		planner: p, plan: plan, visited: map[*Solution]bool{}, aliases: map[aliasKey]string{},
		variables: map[variableKey]*Variable{}, fragments: map[*Solution]*Fragment{}, parts: map[string]*Part{},
	}
}

func (p *printer) print() {
	p.plan.Names = make([]*Names, len(p.Graph.Subgraphs))
	p.plan.Answers = make([]*Names, len(p.Graph.Subgraphs))
	for _, stage := range p.plan.Stages {
		p.visit(stage)
	}
	p.plan.Digest = p.digest.String()
	const perValue = 300
	p.plan.Size = 4*len(p.plan.Digest) + perValue*(p.Size()+len(p.visited))
}

// visit prints each jump that a solution leads to.
func (p *printer) visit(s *Solution) {
	if s == nil || p.visited[s] {
		return
	}
	p.visited[s] = true
	for _, b := range s.Branches {
		for _, pick := range b.Picks {
			p.visit(pick.Sub)
		}
		for _, jump := range b.Jumps {
			for _, each := range append([]*Jump{jump}, jump.Apart...) {
				p.printJump(each)
				p.visit(each.Then)
			}
		}
		for _, failure := range b.Failed {
			if failure.Err != nil {
				p.plan.Errors = append(p.plan.Errors, failure.Err)
			}
		}
	}
}

func (p *printer) printJump(jump *Jump) {
	var part Part
	var selected *text
	switch jump.Kind {
	case ToTables, ToRows:
		return
	case ToLookup:
		part = *jump.Part
		selected = p.textOf(jump.Then.Branches[0].Picks[0].Sub)
	case ToEntity:
		part = Part{Subgraph: jump.to.subgraph, Typename: jump.to.local.Own}
		selected = p.textOf(jump.Then)
	case ToRoot:
		part = Part{Subgraph: jump.to.subgraph}
		selected = p.textOf(jump.Then)
	}
	part.Selection = selected.braced()
	if part.Typename != "" {
		part.Selection = "{...on " + part.Typename + part.Selection + "}"
	}
	part.Variables, part.Fragments = selected.variables, selected.fragments
	identity := fmt.Sprint(jump.Kind, part.Subgraph, part.Selection, part.Via)
	for _, need := range slices.Concat(jump.Needs, part.Needs) {
		identity += " " + strconv.Itoa(int(need.Key))
	}
	if p.parts[identity] == nil {
		p.register(&part)
		p.parts[identity] = &part
		fmt.Fprintln(&p.digest, part.Subgraph, part.Selection)
	}
	jump.Part = p.parts[identity]
}

// register gives a part the names under which its answer comes.
func (p *printer) register(part *Part) {
	names := p.namesOf(part.Subgraph)
	part.Alias = "_e" + strconv.Itoa(len(p.parts))
	part.Key = p.Keys.Of(part.Alias, "part")
	names.Add(Member{part.Alias, part.Key, names})
	if part.Via == nil || part.Via.List {
		return
	}
	for i := range ViaBatch {
		key := p.Keys.Of(ViaAlias(i), "part")
		part.Via.Keys = append(part.Via.Keys, key)
		names.Add(Member{ViaAlias(i), key, names})
	}
}

// ViaAlias names the ith call of a root field in one request.
func ViaAlias(i int) string { return "_k" + strconv.Itoa(i) }

func (p *printer) namesOf(index int) *Names {
	if p.plan.Names[index] == nil {
		names := &Names{Types: map[string]int32{}}
		names.Add(Member{"_entities", EntitiesKey, names})
		names.Add(Member{Name: "__typename", Key: selection.TypenameKey})
		p.plan.Names[index] = names
		p.plan.Answers[index] = &Names{}
		p.plan.Answers[index].Add(Member{"data", DataKey, names})
		p.plan.Answers[index].Add(Member{Name: "errors", Key: ErrorsKey})
	}
	return p.plan.Names[index]
}

// textOf is what a subgraph is asked for, of the objects that a solution is for.
func (p *printer) textOf(s *Solution) *text {
	if s.printed != nil {
		return s.printed
	}
	t := &text{}
	s.printed = t
	if !s.Typed {
		for _, pick := range s.Branches[0].Picks {
			t.selections = query.AppendNew(t.selections, p.field(t, pick, false))
		}
		return t
	}
	for _, object := range p.Graph.PossibleIn(s.at.subgraph, s.at.local) {
		p.namesOf(s.at.subgraph).Types[object.In[s.at.subgraph].Own] = object.ID
	}
	t.selections = []string{"__typename"}
	for _, b := range s.Branches {
		var own []string
		for _, pick := range b.Picks {
			shared := pick.Sub != nil && count(s, func(other *Pick) bool { return other.Sub == pick.Sub }) > 1
			if field := p.field(t, pick, shared); p.onInterface(s, pick) {
				t.selections = query.AppendNew(t.selections, field)
			} else {
				own = query.AppendNew(own, field)
			}
		}
		if own != nil {
			t.selections = append(t.selections, "...on "+b.Type.In[s.at.subgraph].Own+"{"+strings.Join(own, " ")+"}")
		}
	}
	return t
}

// count is how many of a solution's branches have some pick.
func count(s *Solution, is func(*Pick) bool) (branches int) {
	for _, b := range s.Branches {
		if slices.ContainsFunc(b.Picks, is) {
			branches++
		}
	}
	return branches
}

// onInterface reports whether a scalar can be asked for once, of the interface, and not of each of its types.
func (p *printer) onInterface(s *Solution, pick *Pick) bool {
	declared := s.at.local.Field(pick.from.Field.Name)
	if declared == nil || pick.Sub != nil || len(declared.Arguments) > 0 || s.at.local.Kind != ast.Interface {
		return false
	}
	alike := func(other *Pick) bool {
		return other.Field.Key == pick.Field.Key && other.from.Field.Type.String() == declared.Type.String()
	}
	return count(s, alike) == len(p.Graph.PossibleIn(s.at.subgraph, s.at.local))
}

// field prints a pick. What is within a shared one goes in a fragment, or the text would double with each level.
func (p *printer) field(into *text, pick *Pick, shared bool) string {
	from := pick.from
	printed := from.Field.Own
	if alias := p.alias(pick); alias != printed {
		printed = alias + ":" + printed
	}
	var arguments []string
	for _, argument := range pick.Field.Arguments {
		variable := p.variable(argument, p.Graph.Subgraphs[from.Subgraph].Spell(argumentType(pick, argument.Name)))
		into.variables = query.AppendNew(into.variables, variable)
		arguments = append(arguments, argument.Name+":$"+variable.Name)
	}
	if arguments != nil {
		printed += "(" + strings.Join(arguments, ",") + ")"
	}
	if pick.Sub == nil {
		return printed
	}
	within := p.textOf(pick.Sub)
	into.include(within)
	if !shared || pick.Sub.at.local == nil {
		return printed + within.braced()
	}
	name := "f" + strconv.Itoa(int(pick.Sub.ID))
	if p.fragments[pick.Sub] == nil {
		p.fragments[pick.Sub] = &Fragment{"fragment " + name + " on " + pick.Sub.at.local.Own + within.braced()}
		p.digest.WriteString(p.fragments[pick.Sub].Text)
	}
	into.fragments = query.AppendNew(into.fragments, p.fragments[pick.Sub])
	return printed + "{..." + name + "}"
}

func argumentType(pick *Pick, name string) *ast.Type {
	if own := pick.from.Field.Arguments.ForName(name); own != nil {
		return own.Type
	}
	return pick.Field.Def.Arguments.ForName(name).Type
}

func (p *printer) variable(argument *selection.Argument, of string) *Variable {
	key := variableKey{argument, of}
	if p.variables[key] == nil {
		name := "v" + strconv.Itoa(len(p.variables))
		p.variables[key] = &Variable{Name: name, Declaration: "$" + name + ":" + of, Argument: argument}
	}
	return p.variables[key]
}

// alias is the name under which a subgraph gives a field. It means the same everywhere in that subgraph's answers.
func (p *printer) alias(pick *Pick) string {
	key := aliasKey{pick.from.Subgraph, pick.Field.Key, pick.from.Field.Type.String()}
	if p.aliases[key] != "" {
		return p.aliases[key]
	}
	names := p.namesOf(key.subgraph)
	alias := pick.Field.Alias
	if strings.HasPrefix(alias, "_") { // such names are kept for parts
		alias = "f" + alias
	}
	for base, n := alias, len(p.aliases); names.members[alias] != nil; n++ {
		alias = base + "_" + strconv.Itoa(n)
	}
	member := Member{Name: alias, Key: pick.Field.Key}
	if pick.Sub != nil {
		member.Within = names
	}
	names.Add(member)
	p.aliases[key] = alias
	return alias
}
