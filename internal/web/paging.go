package web

import (
	"maps"
	"net/url"
	"strconv"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
)

// pageRows keeps a page's size apart from the cluster's.
const pageRows = 100

// A paging is the part of a long list that one page shows.
type paging struct {
	api.Paging
	from, to, Total int
	Previous, Next  string // links, or empty
}

// pagingOf takes a page number that is out of range to mean the nearest: lists shrink while a page is open.
func pagingOf(total int, query url.Values) paging {
	last := max(1, (total+pageRows-1)/pageRows)
	number, _ := strconv.Atoi(query.Get("page"))
	number = min(max(number, 1), last)
	p := paging{Paging: api.Paging{Page: number, LastPage: last}, from: (number - 1) * pageRows, to: min(number*pageRows, total), Total: total}
	if number > 1 {
		p.Previous = link(query, "page", strconv.Itoa(number-1))
	}
	if number < last {
		p.Next = link(query, "page", strconv.Itoa(number+1))
	}
	return p
}

func (p paging) Range() string {
	return digits(int64(p.from+1)) + " to " + digits(int64(p.to)) + " of " + digits(int64(p.Total))
}

// link changes one parameter, and goes back to the first page unless it is that one.
func link(query url.Values, key, value string) string {
	changed := url.Values{}
	maps.Copy(changed, query)
	changed.Del("page")
	if changed.Set(key, value); value == "" && key != "group" {
		changed.Del(key)
	}
	return "?" + changed.Encode()
}
