/* Both sides of the Windows tests. With -DPLANTED it has a planted fault in each mode but `arguments`. */
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>
#include <windows.h>

#ifndef PLANTED
#define PLANTED 0
#endif

static void start_grandchild(const wchar_t *marker) {
    wchar_t self[MAX_PATH], line[2 * MAX_PATH];
    STARTUPINFOW startup = {.cb = sizeof startup};
    PROCESS_INFORMATION child;
    GetModuleFileNameW(NULL, self, MAX_PATH);
    _snwprintf(line, 2 * MAX_PATH, L"grandchild sleep \"%ls\"", marker);
    if (!CreateProcessW(self, line, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child)) exit(9);
}

int wmain(int count, wchar_t **words) {
    if (!wcscmp(words[1], L"arguments")) {
        for (int at = 2; at < count; at++) {
            for (wchar_t *unit = words[at]; *unit; unit++) printf("%04x", *unit);
            printf("\n");
        }
    } else if (!wcscmp(words[1], L"double")) {
        for (int number; scanf("%d", &number) == 1;) printf("%d\n", 2 * number + (PLANTED && number == 7));
    } else if (!wcscmp(words[1], L"crash")) {
        if (PLANTED) *(volatile int *)0 = 1;
    } else if (!wcscmp(words[1], L"hang")) {
        if (PLANTED) start_grandchild(words[2]), Sleep(INFINITE);
    } else if (!wcscmp(words[1], L"sleep")) {
        fclose(_wfopen(words[2], L"w"));
        Sleep(INFINITE);
    }
    return 0;
}
