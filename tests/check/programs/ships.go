// A correct p2p player in Go.
package main

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const miss, hit, sunk, last = "pudło", "trafiony", "trafiony zatopiony", "ostatni zatopiony"

type cells map[int]bool

var message = regexp.MustCompile("^(?:" + last + "|(start|" + miss + "|" + hit + "|" + sunk + ");([A-J])([1-9]|10))$")
var ships, incoming, hits, known = cells{}, cells{}, cells{}, cells{}
var link net.Conn
var reader *bufio.Reader
var sent string
var aim = -1

// The square of the distance: 1 at a side, and 2 at a corner.
func apart(a, b int) int { return (a/10-b/10)*(a/10-b/10) + (a%10-b%10)*(a%10-b%10) }

func shipAt(cell int, among cells) cells {
	ship := cells{cell: true}
	for round := 0; round < 3; round++ {
		for other := range among {
			for part := range ship {
				if apart(part, other) == 1 {
					ship[other] = true
				}
			}
		}
	}
	return ship
}

func allShot(some cells) bool {
	for cell := range some {
		if !incoming[cell] {
			return false
		}
	}
	return true
}

// Each cell gets one of four marks, by which of the two sets it is in.
func show(marks string, first, second cells) {
	index, rows := map[bool]int{true: 1}, ""
	for cell := 0; cell < 100; cell++ {
		rows += string(marks[index[first[cell]]+2*index[second[cell]]]) + "\n"[:index[cell%10 == 9]]
	}
	fmt.Print(rows)
}

func send(text string) {
	sent = text
	fmt.Println(">", text)
	fmt.Fprintln(link, text)
}

func shoot(word string) {
	aim++
	send(fmt.Sprintf("%s;%c%d", word, 'A'+aim%10, aim/10+1))
}

func receive() []string {
	for failures := 0; failures < 4; failures++ {
		if failures > 0 && sent != "" {
			send(sent)
		}
		link.SetReadDeadline(time.Now().Add(time.Second))
		line, problem := reader.ReadString('\n')
		if problem != nil && !os.IsTimeout(problem) {
			break
		}
		fmt.Println("<", strings.TrimSpace(line))
		if parts := message.FindStringSubmatch(strings.TrimSpace(line)); parts != nil {
			return parts
		}
	}
	fmt.Println("Błąd komunikacji")
	os.Exit(1)
	return nil
}

func play() (won bool) {
	for {
		parts := receive()
		known[aim] = true
		if aim >= 0 && parts[1] != miss {
			hits[aim] = true
		}
		if parts[0] == last {
			return true
		}
		for part := range shipAt(aim, hits) {
			for other := 0; other < 100 && parts[1] == sunk; other++ {
				known[other] = known[other] || apart(part, other) <= 2
			}
		}
		row, _ := strconv.Atoi(parts[3])
		cell := int(parts[2][0]-'A') + 10*(row-1)
		incoming[cell] = true
		switch {
		case allShot(ships):
			send(last)
			return false
		case !ships[cell]:
			shoot(miss)
		case allShot(shipAt(cell, ships)):
			shoot(sunk)
		default:
			shoot(hit)
		}
	}
}

func main() {
	flags := map[string]string{}
	for at := 1; at+1 < len(os.Args); at += 2 {
		flags[os.Args[at]] = os.Args[at+1]
	}
	text, _ := os.ReadFile(flags["-map"])
	for cell, mark := range strings.ReplaceAll(string(text), "\n", "") {
		if mark == '#' {
			ships[cell] = true
		}
	}
	show(".#~@", ships, incoming)
	if address := "127.0.0.1:" + flags["-port"]; flags["-mode"] == "client" {
		link, _ = net.Dial("tcp", address)
		shoot("start")
	} else {
		listener, _ := net.Listen("tcp", address)
		link, _ = listener.Accept()
	}
	reader = bufio.NewReader(link)
	if play() {
		fmt.Println("Wygrana")
		show(".#.#", hits, known)
	} else {
		fmt.Println("Przegrana")
		show("?#.#", hits, known)
	}
	fmt.Println()
	show(".#~@", ships, incoming)
}
