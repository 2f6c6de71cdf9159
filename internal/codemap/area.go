package codemap

import (
	"fmt"
	"math/bits"
	"path"
	"slices"
	"strings"
)

// What can be read in one sitting, and what is too little to be worth one.
const (
	sittingBytes = 100 << 10
	sittingFiles = 20
	tinyBytes    = 10 << 10
)

// area is a few files that are examined together.
type area struct {
	// key identifies it while its files change. It comes from the area's place in the tree.
	key uint64
	// state identifies its files and their contents.
	state uint64
	// files are in the order of their paths.
	files []*file
	standing
}

func newArea(place string, files []*file) *area {
	var contents []string
	for _, f := range files {
		contents = append(contents, f.Path, f.Blob)
	}
	return &area{key: digest(areaBits, place), state: digest(stateBits, contents...), files: files}
}

func keep(files []*file, wanted func(*file) bool) []*file {
	return slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return !wanted(f) })
}

// inside returns the files beneath any of the prefixes, or all when there are none.
func inside(files []*file, prefixes []string) []*file {
	if len(prefixes) == 0 {
		return files
	}
	return keep(files, func(f *file) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool {
			folder := strings.TrimSuffix(path.Clean("/"+prefix), "/") + "/"
			return strings.HasPrefix("/"+f.Path+"/", folder)
		})
	})
}

// targets returns the code, or all that counts where there is no product code.
func targets(files []*file) []*file {
	if slices.ContainsFunc(files, func(f *file) bool { return f.kind == product }) {
		return keep(files, (*file).isCode)
	}
	return keep(files, func(f *file) bool { return f.kind != ignored })
}

func totalSize(files []*file) (size int64) {
	for _, f := range files {
		size += f.Size
	}
	return size
}

func fits(files []*file) bool {
	return len(files) == 1 || len(files) <= sittingFiles && totalSize(files) <= sittingBytes
}

// split puts each of the files, which are in the order of their paths, in one area.
func split(files []*file) []*area {
	parts, rest := splitFolder("", files)
	// What is left at the top has no parent to join, so it joins the first part with room.
	if i := slices.IndexFunc(parts, func(p part) bool { return fits(slices.Concat(p.files, rest)) }); i >= 0 {
		parts[i].files = slices.SortedFunc(slices.Values(slices.Concat(parts[i].files, rest)), byPath)
	} else {
		parts = append(parts, pack("", rest)...)
	}
	var areas []*area
	for _, p := range parts {
		areas = append(areas, newArea(p.place, p.files))
	}
	return areas
}

// splitFolder returns the parts of a folder, and the files that are too little for one and join its parent's.
func splitFolder(folder string, files []*file) (parts []part, rest []*file) {
	for len(files) > 0 {
		name, _, isFolder := strings.Cut(files[0].Path[len(folder):], "/")
		taken := 1
		switch {
		case isFolder:
			child := folder + name + "/"
			for taken < len(files) && strings.HasPrefix(files[taken].Path, child) {
				taken++
			}
			childParts, childRest := splitFolder(child, files[:taken])
			parts = append(parts, childParts...)
			rest = append(rest, childRest...)
		case files[0].Size > sittingBytes/2:
			parts = append(parts, part{place: files[0].Path, files: files[:1]})
		default:
			rest = append(rest, files[0])
		}
		files = files[taken:]
	}
	if totalSize(rest) < tinyBytes {
		return parts, rest
	}
	return append(parts, pack(folder, rest)...), nil
}

// pack divides a folder's files into parts, and joins a tiny one to its neighbour.
func pack(folder string, files []*file) []part {
	var parts []part
	for _, next := range halve(part{place: folder, files: files}) {
		if len(parts) > 0 {
			last := &parts[len(parts)-1]
			joined := slices.Concat(last.files, next.files)
			if min(totalSize(last.files), totalSize(next.files)) < tinyBytes && fits(joined) {
				last.files = joined
				continue
			}
		}
		parts = append(parts, next)
	}
	return parts
}

// part is the files of a future area, with the place that its key comes from.
type part struct {
	place string
	files []*file
}

// halve cuts a part until its pieces fit. It cuts at the first bit in which the paths differ, not in
// the middle, so that like names stay together and a new file moves no other cut.
func halve(whole part) []part {
	if len(whole.files) == 0 {
		return nil
	}
	if fits(whole.files) {
		return []part{whole}
	}
	first := whole.files[0].Path + "\x00"
	last := whole.files[len(whole.files)-1].Path + "\x00"
	at := sharedLength(first, last)
	if at == len(first) {
		return []part{whole} // A malformed tree can hold one path many times.
	}
	shift := bits.Len8(first[at]^last[at]) - 1
	side := func(f *file) byte { return (f.Path + "\x00")[at] >> shift }
	cut := slices.IndexFunc(whole.files, func(f *file) bool { return side(f) != side(whole.files[0]) })
	var parts []part
	for _, files := range [][]*file{whole.files[:cut], whole.files[cut:]} {
		place := fmt.Sprintf("%s\x00%d:%d", first[:at], shift, side(files[0]))
		parts = append(parts, halve(part{place: place, files: files})...)
	}
	return parts
}

// sharedLength returns the length of the start that two texts share.
func sharedLength(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// splitNamed makes one area of what a focus names, or several where that is too much for one sitting.
func splitNamed(named []*file) []*area {
	if counted := targets(named); !fits(named) && len(counted) > 0 {
		named = counted
	}
	if fits(named) {
		return []*area{newArea("\x00named", named)}
	}
	return split(named)
}

// name says where the area is, in words that a person can follow.
func (a *area) name() string {
	lead := a.byHeat()[0].Path
	if len(a.files) == 1 {
		return lead
	}
	return fmt.Sprintf("%s and %d more", lead, len(a.files)-1)
}
