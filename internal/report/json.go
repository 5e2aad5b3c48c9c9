// Package report writes results as text, JSON and the other output formats.
package report

import (
	"encoding/json"
	"io"
)

// JSONVersion is the "version" of every JSON document. Keys are added without changing it.
const JSONVersion = 1

// WriteJSON writes one JSON document. The document's type is made for output: its keys are promised to users.
func WriteJSON[Document any](w io.Writer, document Document) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(document)
}
