package forges

import (
	"encoding/json"
	"net/http"
	"time"

	"tatara/internal/standin/forges/graphql"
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
	if refusal := d.price(c, request.Query, query); refusal.status != 0 {
		return refusal
	}
	result := c.execute(query)
	c.Items = result.Items
	if result.Unserved != "" {
		c.Problem = "the stand-in does not serve " + result.Unserved
	}
	if c.latency() > c.timeLimit() {
		return d.timedOut()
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
			return &graphql.Error{Message: "Something went wrong while resolving " + field}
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

// timeKey orders by a time and then by number, in one integer for a cursor.
func timeKey(t time.Time, number int) int { return int(t.Unix())<<24 + number }
