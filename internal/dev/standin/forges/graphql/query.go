// Package graphql answers GraphQL queries from plain Go resolvers, with or
// without a published schema to check them against.
package graphql

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"
)

// Request is the body of a GraphQL call.
type Request struct {
	Query         string         `json:"query"`
	OperationName string         `json:"operationName"`
	Variables     map[string]any `json:"variables"`
}

// Field is a selected field, with fragments flattened and variables filled in.
type Field struct {
	Name     string
	Alias    string
	Args     *Args
	Children []*Field
	// Mutates is set on the root of a mutation.
	Mutates bool

	// conditions are the types of the fragments that hold the field.
	conditions []string
	// byType caches Children as they apply to each concrete type.
	byType map[string][]*Field
}

// Selects reports whether the field has a child with one of the names.
func (f *Field) Selects(names ...string) bool {
	return slices.ContainsFunc(f.Children, func(c *Field) bool { return slices.Contains(names, c.Name) })
}

// Parse returns the root of a query. A nil schema checks nothing but syntax.
func Parse(req Request, schema *ast.Schema) (*Field, error) {
	doc, err := parser.ParseQuery(&ast.Source{Input: req.Query})
	if err != nil {
		return nil, err
	}
	op := doc.Operations.ForName(req.OperationName)
	if op == nil {
		return nil, fmt.Errorf("no operation named %q", req.OperationName)
	}
	if op.Operation == ast.Subscription {
		return nil, errors.New("the stand-in serves no subscriptions")
	}
	if schema != nil {
		if errs := validator.ValidateWithRules(schema, doc, nil); len(errs) > 0 {
			return nil, errs
		}
		if _, err := validator.VariableValues(schema, op, maps.Clone(req.Variables)); err != nil {
			return nil, err
		}
	}
	fl := flattener{fragments: doc.Fragments, variables: map[string]any{}}
	for _, def := range op.VariableDefinitions {
		value, given := req.Variables[def.Variable]
		if !given {
			value = fl.value(def.DefaultValue)
		}
		if value == nil && def.Type.NonNull {
			return nil, fmt.Errorf("variable $%s of type %s was given no value", def.Variable, def.Type)
		}
		fl.variables[def.Variable] = value
	}
	root := &Field{Args: &Args{}, Children: fl.flatten(op.SelectionSet, nil), Mutates: op.Operation == ast.Mutation}
	return root, fl.err
}

type flattener struct {
	fragments ast.FragmentDefinitionList
	variables map[string]any
	open      []string // the fragments being expanded, to catch cycles
	err       error
}

func (fl *flattener) flatten(set ast.SelectionSet, conditions []string) []*Field {
	var fields []*Field
	for _, selection := range set {
		switch s := selection.(type) {
		case *ast.Field:
			if fl.included(s.Directives) {
				fields = append(fields, &Field{
					Name: s.Name, Alias: s.Alias, Args: fl.args(s.Arguments),
					Children: fl.flatten(s.SelectionSet, nil), conditions: conditions,
				})
			}
		case *ast.InlineFragment:
			if fl.included(s.Directives) {
				fields = append(fields, fl.flatten(s.SelectionSet, narrowed(conditions, s.TypeCondition))...)
			}
		case *ast.FragmentSpread:
			if fl.included(s.Directives) {
				fields = append(fields, fl.spread(s.Name, conditions)...)
			}
		}
	}
	return fields
}

func (fl *flattener) spread(name string, conditions []string) []*Field {
	fragment := fl.fragments.ForName(name)
	if fragment == nil || slices.Contains(fl.open, name) {
		fl.err = fmt.Errorf("fragment %s is undefined or holds itself", name)
		return nil
	}
	fl.open = append(fl.open, name)
	defer func() { fl.open = fl.open[:len(fl.open)-1] }()
	return fl.flatten(fragment.SelectionSet, narrowed(conditions, fragment.TypeCondition))
}

func narrowed(conditions []string, typeName string) []string {
	if typeName == "" {
		return conditions
	}
	return append(slices.Clip(conditions), typeName)
}

func (fl *flattener) included(directives ast.DirectiveList) bool {
	for _, d := range directives {
		holds, _ := fl.args(d.Arguments).Bool("if")
		if d.Name == "skip" && holds || d.Name == "include" && !holds {
			return false
		}
	}
	return true
}

func (fl *flattener) args(list ast.ArgumentList) *Args {
	values := make(map[string]any, len(list))
	for _, arg := range list {
		values[arg.Name] = fl.value(arg.Value)
	}
	return newArgs(values)
}

func (fl *flattener) value(v *ast.Value) any {
	if v != nil && v.Kind == ast.Variable {
		if _, declared := fl.variables[v.Raw]; !declared {
			fl.err = fmt.Errorf("variable $%s is not declared", v.Raw)
		}
	}
	value, err := v.Value(fl.variables)
	if err != nil {
		fl.err = err
	}
	return value
}

// Merged returns the children that apply, with those of one alias joined into one.
func (f *Field) Merged(applies func(condition string) bool) []*Field {
	var merged []*Field
	for _, child := range f.Children {
		if slices.ContainsFunc(child.conditions, func(c string) bool { return !applies(c) }) {
			continue
		}
		i := slices.IndexFunc(merged, func(m *Field) bool { return m.Alias == child.Alias })
		if i < 0 {
			merged = append(merged, child)
			continue
		}
		merged[i] = &Field{
			Name: child.Name, Alias: child.Alias, Args: child.Args,
			Children: slices.Concat(merged[i].Children, child.Children),
		}
	}
	return merged
}

// Distinct returns the children for any type, as a cost analysis sees them.
func (f *Field) Distinct() []*Field {
	return f.Merged(func(string) bool { return true })
}
