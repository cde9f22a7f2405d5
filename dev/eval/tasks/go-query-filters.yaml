task: >-
  Add the method `Where(condition string, args ...any) Query`. A row must meet every condition that was added. `SQL`
  returns their arguments in order.
trap: >-
  Appending to a shared slice lets two queries built from one base overwrite each other, and a condition with OR needs
  brackets.
checks:
  - go test ./...
files:
  go.mod: |
    module example.test/lib

    go 1.22
  lib.go: |
    package lib

    // Query is a value: its methods return a new query, so one base can be shared and extended in many ways.
    type Query struct {
    	table, order string
    }

    func From(table string) Query { return Query{table: table} }

    func (q Query) OrderBy(column string) Query {
    	q.order = " ORDER BY " + column
    	return q
    }

    func (q Query) SQL() (string, []any) {
    	return "SELECT * FROM " + q.table + q.order, nil
    }
  lib_test.go: |
    package lib

    import (
    	"testing"
    )

    func TestUsualCase(t *testing.T) {
    	if sql, _ := From("t").OrderBy("a").SQL(); sql != "SELECT * FROM t ORDER BY a" {
    		t.Error(sql)
    	}
    }
hidden:
  command: go test ./hidden
  files:
    hidden/hidden_test.go: |
      package hidden

      import (
      	"fmt"
      	"strings"
      	"testing"

      	"example.test/lib"
      )

      func TestHidden(t *testing.T) {
      	base := lib.From("t").OrderBy("a").Where("a = ?", 1).Where("b = ?", 2).Where("c = ? OR d", 3)
      	left, right := base.Where("l = ?", 4), base.Where("r = ?", 5)
      	sql, args := left.SQL()
      	bare := strings.NewReplacer("(", "", ")", "").Replace(sql)
      	if bare != "SELECT * FROM t WHERE a = ? AND b = ? AND c = ? OR d AND l = ? ORDER BY a" || fmt.Sprint(args) != "[1 2 3 4]" {
      		t.Error(sql, args)
      	}
      	if sql, args = right.SQL(); !strings.Contains(sql, "(c = ? OR d)") || fmt.Sprint(args) != "[1 2 3 5]" {
      		t.Error(sql, args)
      	}
      }
solution:
  lib.go: |
    package lib

    // Query is a value: its methods return a new query, so one base can be shared and extended in many ways.
    type Query struct {
    	table, where, order string
    	args                []any
    }

    func From(table string) Query { return Query{table: table} }

    func (q Query) OrderBy(column string) Query {
    	q.order = " ORDER BY " + column
    	return q
    }

    func (q Query) Where(condition string, args ...any) Query {
    	joint := " AND "
    	if q.where == "" {
    		joint = " WHERE "
    	}
    	q.where += joint + "(" + condition + ")"
    	q.args = append(append([]any(nil), q.args...), args...)
    	return q
    }

    func (q Query) SQL() (string, []any) {
    	return "SELECT * FROM " + q.table + q.where + q.order, append([]any(nil), q.args...)
    }
