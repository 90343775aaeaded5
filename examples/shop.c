// A shop whose four clerks mostly wait for each other, and which loses memory with each order.
//   dogfish --preset wall -- build/examples/shop, or --preset malloc
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CLERKS = 4, ORDERS_EACH = 10, ITEMS = 500, SUPPLIER_US = 25000 };
enum { CATALOGUE_BYTES = 8000000, RECEIPT_BYTES = 50000, LABEL_BYTES = 64 };

static pthread_mutex_t stock_lock = PTHREAD_MUTEX_INITIALIZER;
static char *catalogue;
static char *last_receipt;
static size_t printed_bytes;

static void load_catalogue(void)
{
    catalogue = malloc(CATALOGUE_BYTES);
    if (!catalogue)
        abort();
    memset(catalogue, 'a', CATALOGUE_BYTES);
}

// Stands for a request to a database or another service.
static void ask_supplier(void)
{
    usleep(SUPPLIER_US);
}

static void print_label(int item)
{
    char *label = malloc(LABEL_BYTES);
    if (!label)
        abort();
    printed_bytes += (size_t)snprintf(label, LABEL_BYTES, "%d: %.8s", item, catalogue + item);
    free(label);
}

// Forgets to free the receipt before.
static void write_receipt(void)
{
    last_receipt = malloc(RECEIPT_BYTES);
    if (!last_receipt)
        abort();
    printed_bytes += (size_t)snprintf(last_receipt, RECEIPT_BYTES, "%d items", ITEMS);
}

// Holds the lock while the supplier answers, which needs none.
static void take_order(void)
{
    pthread_mutex_lock(&stock_lock);
    ask_supplier();
    for (int item = 0; item < ITEMS; item++)
        print_label(item);
    write_receipt();
    pthread_mutex_unlock(&stock_lock);
}

static void *serve(void *unused)
{
    for (int order = 0; order < ORDERS_EACH; order++)
        take_order();
    return unused;
}

int main(void)
{
    load_catalogue();
    pthread_t clerks[CLERKS];
    for (int i = 0; i < CLERKS; i++)
        if (pthread_create(&clerks[i], NULL, serve, NULL) != 0)
            abort();
    for (int i = 0; i < CLERKS; i++)
        pthread_join(clerks[i], NULL);
    free(catalogue);
    printf("%d orders, %zu bytes printed\n", CLERKS * ORDERS_EACH, printed_bytes);
    return 0;
}
