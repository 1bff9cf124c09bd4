/* clients.h - who made a write, from its "user program/component" */
#ifndef MODEL_CLIENTS_H
#define MODEL_CLIENTS_H

#include <stdbool.h>

bool client_is_autoscaler(const char *client); /* of nodes */
bool client_is_descheduler(const char *client);
bool client_is_scheduler(const char *client); /* of any kind */
bool client_is_kube_scheduler(const char *client);
bool client_is_controller(const char *client);     /* one of Kubernetes' own */
bool client_clears_lost_nodes(const char *client); /* the taint manager or the pod collector */

#endif
