/* A stand-in, on MPI, for the few calls of QMP that libdwf and its tests make. It lets the QMP
 * back end be compiled and run where the real library is absent, and is never installed. Like the
 * real one, it aborts on misuse and matches messages by their order alone. */
#ifndef TESTS_QMP_STANDIN_QMP_H
#define TESTS_QMP_STANDIN_QMP_H

#include <stddef.h>

typedef int QMP_bool_t;
typedef enum QMP_status { QMP_SUCCESS = 0, QMP_INVALID_ARG = 0x100f } QMP_status_t;

typedef enum QMP_thread_level {
    QMP_THREAD_SINGLE,
    QMP_THREAD_FUNNELED,
    QMP_THREAD_SERIALIZED,
    QMP_THREAD_MULTIPLE
} QMP_thread_level_t;

typedef struct standin_comm *QMP_comm_t;
typedef struct standin_memory *QMP_msgmem_t;
typedef struct standin_handle *QMP_msghandle_t;

QMP_status_t QMP_init_msg_passing(int *argc, char ***argv, QMP_thread_level_t required,
                                  QMP_thread_level_t *provided);
QMP_bool_t QMP_is_initialized(void);
void QMP_finalize_msg_passing(void);
void QMP_abort(int error_code);

int QMP_get_number_of_nodes(void);
int QMP_get_node_number(void);

QMP_comm_t QMP_comm_get_default(void);
QMP_status_t QMP_comm_split(QMP_comm_t comm, int color, int key, QMP_comm_t *newcomm);
QMP_status_t QMP_comm_free(QMP_comm_t comm);
QMP_status_t QMP_comm_sum_double_array(QMP_comm_t comm, double value[], int length);

/* map[0] is the axis along which ranks count fastest; without a map it is axis 0. */
QMP_status_t QMP_declare_logical_topology(const int dims[], int ndim);
QMP_status_t QMP_declare_logical_topology_map(const int dims[], int ndim, const int map[],
                                              int mapdim);
int QMP_get_logical_number_of_dimensions(void);
const int *QMP_get_logical_dimensions(void);
const int *QMP_get_logical_coordinates(void);

QMP_msgmem_t QMP_declare_msgmem(const void *buffer, size_t nbytes);
void QMP_free_msgmem(QMP_msgmem_t memory);
QMP_msghandle_t QMP_comm_declare_send_to(QMP_comm_t comm, QMP_msgmem_t memory, int rank,
                                         int priority);
QMP_msghandle_t QMP_comm_declare_receive_from(QMP_comm_t comm, QMP_msgmem_t memory, int rank,
                                              int priority);
void QMP_free_msghandle(QMP_msghandle_t handle);
QMP_status_t QMP_start(QMP_msghandle_t handle);
QMP_bool_t QMP_is_complete(QMP_msghandle_t handle);
QMP_status_t QMP_wait(QMP_msghandle_t handle);

#endif
