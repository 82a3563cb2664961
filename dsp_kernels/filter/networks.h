/* Comparison networks, which every SIMD level runs. */
#pragma once

#include <stdint.h>

/* Leaves the lesser of two wires' values on the first, and the greater on the second. */
typedef struct {
    uint8_t low, high;
} Exchange;

#define NETWORK_LENGTH(network) ((int32_t)(sizeof(network) / sizeof(Exchange)))

static const Exchange sort5_network[] = {{0, 1}, {3, 4}, {2, 4}, {2, 3}, {1, 4},
                                         {0, 3}, {0, 2}, {1, 3}, {1, 2}};

/* Wire 5 * r + c starts with rank r of sorted column c. Sorting each rank, and then the three
 * middle diagonals, leaves three candidates; exchanges that cannot change the result are left out.
 */
static const Exchange median25_network[] = {
    {0, 1},   {3, 4},   {2, 4},   {2, 3},   {1, 4},   {0, 3},   {1, 3},   {8, 9},
    {5, 6},   {6, 7},   {5, 8},   {6, 9},   {7, 9},   {6, 8},   {7, 8},   {13, 14},
    {10, 11}, {10, 12}, {11, 12}, {10, 13}, {11, 14}, {12, 14}, {11, 13}, {12, 13},
    {15, 16}, {17, 19}, {17, 18}, {16, 19}, {15, 18}, {15, 17}, {16, 18}, {16, 17},
    {20, 21}, {23, 24}, {22, 23}, {21, 24}, {20, 23}, {20, 22}, {21, 22}, {3, 7},
    {11, 15}, {7, 15},  {4, 8},   {16, 20}, {12, 16}, {8, 20},  {4, 16},  {4, 12},
    {8, 16},  {8, 12},  {9, 13},  {17, 21}, {9, 17},  {15, 12}, {12, 9},  {15, 12}};

#define MEDIAN25_RESULT 12
