sign-in-provider = Iniciar sesión con la cuenta de trabajo
sign-in-token = Usar un token en su lugar
sign-out-failed = Su sesión sigue abierta. Inténtelo de nuevo.
session-ended = Su sesión ha terminado.
session-ended-next = Inicie sesión de nuevo para continuar.
