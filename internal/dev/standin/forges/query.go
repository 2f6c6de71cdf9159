package forges

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"tatara/internal/dev/standin/forges/graphql"
)

// Short names, since the resolvers use these on every line.
type (
	value  = graphql.Value
	args   = graphql.Args
	object = graphql.Object
	fields = graphql.Fields
)

var unknown value = graphql.Unknown{}

func (c *call) graphql() reply {
	d := c.s.dialect
	if refusal := d.admit(c); refusal.status != 0 {
		return refusal
	}
	var request graphql.Request
	if err := json.Unmarshal(c.body, &request); err != nil || c.Method != http.MethodPost {
		c.Problem = "a GraphQL call must POST JSON"
		return failure(http.StatusBadRequest, c.Problem)
	}
	query, err := graphql.Parse(request, c.s.schema)
	if err != nil {
		return c.refuseQuery(graphql.Error{Message: err.Error()})
	}
	if problem := c.s.lackedField(query); problem != "" {
		return rawJSON(http.StatusOK, graphql.Refusal(graphql.Error{Message: problem}))
	}
	if refusal := d.price(c, request.Query, query); refusal.status != 0 {
		return refusal
	}
	if query.Mutates {
		return c.mutate(query)
	}
	result := c.execute(query)
	// A label that is looked up by name takes the time of one in a list.
	c.Items = result.Items + strings.Count(request.Query, "label(name:")
	c.Problem = cmp.Or(result.Unserved, c.Problem)
	c.bookQueryTime()
	if c.latency() > c.timeLimit() {
		return d.timedOut
	}
	return rawJSON(http.StatusOK, result.Body)
}

func (c *call) execute(query *graphql.Field) graphql.Result {
	defer c.s.rlock()()
	executor := c.s.dialect.executor
	if f := c.fault; f.Field != "" {
		executor.Intercept = func(scope, field string) *graphql.Error {
			if field != f.Field || f.Repo != "" && (scope == "" || c.s.find(scope) != c.s.find(f.Repo)) {
				return nil
			}
			return &c.s.dialect.fieldFault
		}
	}
	return executor.Execute(query, c.s.dialect.root(c))
}

func (c *call) refuseQuery(err graphql.Error) reply {
	c.Problem = err.Message
	return rawJSON(http.StatusOK, graphql.Refusal(err))
}

// orNull is for the strings that a forge reports as null when they are empty.
func orNull(s string) value {
	if s == "" {
		return nil
	}
	return s
}

// sortedConnection sorts issues or changes in place and returns a page of them.
func sortedConnection[T dated](a *args, items []T, o order, node func(T) value) value {
	return graphql.KeyedConnection(a, items, sortBy(items, o), node)
}

// allows reports whether a list filter is absent or holds the value.
func allows(list []string, v string) bool { return len(list) == 0 || slices.Contains(list, v) }

// sameOrUnset reports whether a filter by login is absent or names that login.
func sameOrUnset(wanted, login string) bool { return wanted == "" || strings.EqualFold(wanted, login) }

// labelNode is null when the repository has no label of that name.
func (r *Repo) labelNode(name string, node func(Label) value) value {
	if l := r.label(name); l.id != 0 {
		return node(l)
	}
	return nil
}
