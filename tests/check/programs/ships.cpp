// A correct p2p player in C++. It uses only C's headers, which compile quickly.
#include <arpa/inet.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum Word { START, MISS, HIT, SUNK, LAST };
const char *WORDS[] = {"start", "pudło", "trafiony", "trafiony zatopiony", "ostatni zatopiony"};
bool ships[100], incoming[100], hits[100], known[100];
char sent[64];
int peer, aim = -1;

// The square of the distance: 1 at a side, and 2 at a corner.
int apart(int a, int b) { return (a / 10 - b / 10) * (a / 10 - b / 10) + (a % 10 - b % 10) * (a % 10 - b % 10); }

void spread(int cell, const bool *among, bool *ship) {
    ship[cell] = true;
    for (int other = 0; other < 100; other++)
        if (among[other] && !ship[other] && apart(cell, other) == 1) spread(other, among, ship);
}

bool all_shot(const bool *some) {
    for (int cell = 0; cell < 100; cell++)
        if (some[cell] && !incoming[cell]) return false;
    return true;
}

void show(const char *marks, const bool *first, const bool *second) {
    for (int cell = 0; cell < 100; cell++)
        printf("%c%s", marks[first[cell] + 2 * second[cell]], cell % 10 == 9 ? "\n" : "");
}

const char *spell(char *text, int word, int cell) {
    sprintf(text, word == LAST ? "%s\n" : "%s;%c%d\n", WORDS[word], 'A' + cell % 10, cell / 10 + 1);
    return text;
}

void send_again() {
    printf("> %s", sent);
    send(peer, sent, strlen(sent), MSG_NOSIGNAL);
}

void say(int word) {
    spell(sent, word, ++aim);
    send_again();
}

void receive(int &word, int &cell) {
    for (int failures = 0; failures < 4; failures++) {
        if (failures && *sent) send_again();
        char line[64] = "", text[64];
        pollfd waiting = {peer, POLLIN, 0};
        for (int at = 0; at < 63 && !strchr(line, '\n') && poll(&waiting, 1, 1000); at++)
            if (read(peer, line + at, 1) != 1) failures = at = 99;
        if (*line) printf("< %s", line);
        for (word = START; word <= LAST; word++)
            for (cell = 0; cell < 100; cell++)
                if (!strcmp(line, spell(text, word, cell))) return;
    }
    puts("Błąd komunikacji");
    exit(1);
}

bool play() {
    for (int word, cell;;) {
        bool theirs[100] = {}, own[100] = {};
        receive(word, cell);
        if (aim >= 0) known[aim] = true, hits[aim] = word != MISS;
        if (word == LAST) return true;
        if (word == SUNK) spread(aim, hits, theirs);
        for (int pair = 0; pair < 10000; pair++)
            known[pair % 100] |= theirs[pair / 100] && apart(pair / 100, pair % 100) <= 2;
        incoming[cell] = true;
        spread(cell, ships, own);
        say(all_shot(ships) ? LAST : !ships[cell] ? MISS : all_shot(own) ? SUNK : HIT);
        if (all_shot(ships)) return false;
    }
}

const char *flag(char **words, const char *name) {
    while (*words && strcmp(*words, name)) words++;
    return *words ? words[1] : (exit(2), "");
}

int main(int, char **argv) {
    FILE *map = fopen(flag(argv, "-map"), "r");
    char mark;
    for (int cell = 0; cell < 100 && fscanf(map, " %c", &mark) == 1; cell++) ships[cell] = mark == '#';
    show(".#~@", ships, incoming);
    sockaddr_in address = {AF_INET, htons(atoi(flag(argv, "-port"))), {htonl(INADDR_LOOPBACK)}, {}};
    peer = socket(AF_INET, SOCK_STREAM, 0);
    if (!strcmp(flag(argv, "-mode"), "client")) {
        if (connect(peer, (sockaddr *)&address, sizeof address)) return 1;
        say(START);
    } else {
        if (bind(peer, (sockaddr *)&address, sizeof address) || listen(peer, 1)) return 1;
        peer = accept(peer, nullptr, nullptr);
    }
    bool won = play();
    puts(won ? "Wygrana" : "Przegrana");
    show(won ? ".#.#" : "?#.#", hits, known);
    puts("");
    show(".#~@", ships, incoming);
}
