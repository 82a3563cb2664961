/* Facts about the board, which the emulator shares. */
#pragma once

#define DELCORE_DEVICE_PATH "/dev/elcore0"
/* Where a board has the images of its test programs. */
#define DELCORE_BOARD_FIRMWARE_DIR "/usr/share/delcore30m-tests"
#define DELCORE_PAGE_SIZE 4096u
#define DELCORE_PRAM_SIZE 32768u
