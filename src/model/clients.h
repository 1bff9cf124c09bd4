/* clients.h - identify the client that made a write, from its "user program/component" string */
#ifndef MODEL_CLIENTS_H
#define MODEL_CLIENTS_H

#include <stdbool.h>

bool client_is_autoscaler(const char *client); /* a node autoscaler */
bool client_is_descheduler(const char *client);
bool client_is_scheduler(const char *client); /* any scheduler */
bool client_is_kube_scheduler(const char *client);
bool client_is_controller(const char *client); /* a built-in Kubernetes controller */
/* Whether the client deletes the pods of lost nodes: the taint eviction controller, the node controller or
 * the pod garbage collector. */
bool client_clears_lost_nodes(const char *client);

#endif
