// Package bugs lists the provider's deliberate bugs. All are off unless NOTES_BUGS names them, separated by commas.
package bugs

import (
	"os"
	"slices"
	"strings"
)

// Bug is the name of a bug in NOTES_BUGS.
type Bug string

const (
	// InconsistentResult makes the update of a note return its title in lower case.
	InconsistentResult Bug = "inconsistent-result"
	// InvalidPlan makes the plan of a note trim the white space around its configured body.
	InvalidPlan Bug = "invalid-plan"
	// PerpetualDiff makes a read return a folder's description, or a note's title, in upper case.
	PerpetualDiff Bug = "perpetual-diff"
	// PanicInCreate makes the create of the note with the title PanicTitle panic.
	PanicInCreate Bug = "panic-in-create"
	// PanicInUpdate makes the update of a note panic.
	PanicInUpdate Bug = "panic-in-update"
	// PanicAtStart makes the provider panic before it serves.
	PanicAtStart Bug = "panic-at-start"
)

// PanicTitle is the title of the one note that PanicInCreate affects.
const PanicTitle = "Note 3"

// IsOn reports whether NOTES_BUGS names the bug.
func (b Bug) IsOn() bool {
	return slices.Contains(strings.Split(os.Getenv("NOTES_BUGS"), ","), string(b))
}
